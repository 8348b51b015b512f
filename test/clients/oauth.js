// An OAuth client for both TypeScript SDKs. It prints the address to sign in at,
// and waits for a browser to come back.
import { once } from "node:events";
import { createServer } from "node:http";

/**
 * Connects once to be refused, and again once the owner has signed in.
 * @template T
 * @param {(options: {authProvider: any}) => T} newTransport
 * @param {(transport: T) => Promise<void>} connect
 * @param {(transport: T, answer: URLSearchParams) => Promise<void>} finish
 * @returns {Promise<T>} the transport that is connected
 */
export async function signIn(newTransport, connect, finish) {
  const listener = createServer((_, response) => response.end("Signed in.")).listen(0, "127.0.0.1");
  await once(listener, "listening");
  const callback = once(listener, "request");
  const { port } = /** @type {import("node:net").AddressInfo} */ (listener.address());
  const redirectUrl = `http://127.0.0.1:${port}/callback`;

  /** @type {Record<string, unknown>} */
  const saved = {};
  const saver = (/** @type {string} */ key) => (/** @type {unknown} */ value) => void (saved[key] = value);
  const authProvider = {
    redirectUrl,
    clientMetadata: { client_name: "TypeScript", redirect_uris: [redirectUrl], token_endpoint_auth_method: "client_secret_post" },
    clientInformation: () => saved.client,
    saveClientInformation: saver("client"),
    tokens: () => saved.tokens,
    saveTokens: saver("tokens"),
    codeVerifier: () => saved.verifier,
    saveCodeVerifier: saver("verifier"),
    discoveryState: () => saved.discovery,
    saveDiscoveryState: saver("discovery"),
    redirectToAuthorization: (/** @type {URL} */ url) => console.error(`Sign in at ${(saved.page = url)}`),
  };

  const refused = newTransport({ authProvider });
  const error = await connect(refused).then(() => new Error("connected without a token"), (error) => error);
  if (!saved.page) throw error;
  const [request] = await callback;
  listener.close();
  await finish(refused, new URL(request.url, redirectUrl).searchParams);

  // Spoiling the access token makes the client refresh it.
  saved.tokens = { .../** @type {object} */ (saved.tokens), access_token: "expired" };
  const transport = newTransport({ authProvider });
  await connect(transport);
  return transport;
}
