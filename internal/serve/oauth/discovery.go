package oauth

import (
	"net/http"
	"net/url"
	"strings"
)

// Some clients assume the first three, whatever discovery says.
const (
	authorizePath = "/authorize"
	tokenPath     = "/token"
	registerPath  = "/register"
	revokePath    = "/revoke"
	signInPath    = authorizePath + "/sign-in"
	consentPath   = authorizePath + "/consent"

	resourceMetadataPath = "/.well-known/oauth-protected-resource"
	serverMetadataPath   = "/.well-known/oauth-authorization-server"
)

// The ways a client can prove who it is.
const (
	noSecret    = "none"
	secretPost  = "client_secret_post"
	secretBasic = "client_secret_basic"
)

var (
	authMethods   = []string{noSecret, secretPost, secretBasic}
	grantTypes    = []string{"authorization_code", "refresh_token"}
	responseTypes = []string{"code"}
)

// resourceMetadata is RFC 9728's document.
func (s *Server) resourceMetadata(w http.ResponseWriter, r *http.Request) {
	writeJSON(w, http.StatusOK, map[string]any{
		"resource":                 s.issuer(r) + MCPPath,
		"resource_name":            "Mycelium",
		"authorization_servers":    []string{s.issuer(r)},
		"scopes_supported":         scopeNames,
		"bearer_methods_supported": []string{"header"},
	})
}

// serverMetadata is RFC 8414's document.
func (s *Server) serverMetadata(w http.ResponseWriter, r *http.Request) {
	issuer := s.issuer(r)
	writeJSON(w, http.StatusOK, map[string]any{
		"issuer":                 issuer,
		"authorization_endpoint": issuer + authorizePath,
		"token_endpoint":         issuer + tokenPath,
		"registration_endpoint":  issuer + registerPath,
		"revocation_endpoint":    issuer + revokePath,

		"scopes_supported":                               scopeNames,
		"response_types_supported":                       responseTypes,
		"response_modes_supported":                       []string{"query"},
		"grant_types_supported":                          grantTypes,
		"code_challenge_methods_supported":               []string{"S256"},
		"token_endpoint_auth_methods_supported":          authMethods,
		"revocation_endpoint_auth_methods_supported":     authMethods,
		"client_id_metadata_document_supported":          s.options.OfferDocuments,
		"authorization_response_iss_parameter_supported": true,
	})
}

// checkResources refuses a request for another server's token (RFC 8707). Real
// clients leave the resource out, drop its path, and add a slash or a query.
func (s *Server) checkResources(r *http.Request, params url.Values) *refusal {
	for _, resource := range params["resource"] {
		u, err := url.Parse(resource)
		if resource != "" &&
			(err != nil || !s.isOurs(r, u) || strings.TrimSuffix(strings.TrimSuffix(u.Path, "/"), MCPPath) != "") {
			return badRequest("invalid_target",
				"The client asked for access to another server. Give it the address "+s.issuer(r)+MCPPath+".")
		}
	}
	return nil
}

// checkRepeats refuses a parameter that is given twice, which two readers might
// take in two ways.
func checkRepeats(params url.Values) *refusal {
	for name, values := range params {
		if len(values) > 1 && name != "resource" {
			return badRequest("invalid_request", "A parameter is repeated. Send each one once.")
		}
	}
	return nil
}
