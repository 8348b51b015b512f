package verify

import (
	"context"
	"errors"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"strings"
)

// Owner fills in Mycelium's sign-in and consent pages, as a browser would.
type Owner struct{ Email, Password string }

// Approve opens an authorization URL, signs in and allows the client. It returns
// the address that the browser would go to next. The password goes only to the
// URL's own host.
func (o Owner) Approve(ctx context.Context, authorizationURL string) (*url.URL, error) {
	jar, err := cookiejar.New(nil)
	if err != nil {
		return nil, err
	}
	browser := &http.Client{Jar: jar, CheckRedirect: func(next *http.Request, via []*http.Request) error {
		if originOf(next.URL) != originOf(via[0].URL) || len(via) > 1 {
			return http.ErrUseLastResponse
		}
		return nil
	}}
	page, err := send(ctx, browser, http.MethodGet, authorizationURL, nil)
	if err == nil {
		page, err = page.submit(ctx, browser, url.Values{"email": {o.Email}, "password": {o.Password}})
	}
	if err == nil {
		page, err = page.submit(ctx, browser, url.Values{"decision": {"allow"}})
	}
	if err != nil {
		return nil, err
	}
	if page.status != http.StatusSeeOther {
		return nil, page.unexpected()
	}
	return url.Parse(page.header.Get("Location"))
}

func originOf(u *url.URL) string { return u.Scheme + "://" + u.Host }

// fetched is an HTTP reply that has been read.
type fetched struct {
	url    *url.URL
	status int
	header http.Header
	body   string
}

// send makes a request with a form as its body, and headers as names and values.
func send(
	ctx context.Context, client *http.Client, method, address string, form url.Values, headers ...string,
) (fetched, error) {
	request, err := http.NewRequestWithContext(ctx, method, address, strings.NewReader(form.Encode()))
	if err != nil {
		return fetched{}, err
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := client.Do(request)
	if err != nil {
		return fetched{}, err
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, 1<<20))
	err = errors.Join(err, response.Body.Close())
	return fetched{response.Request.URL, response.StatusCode, response.Header, string(body)}, err
}

var (
	formAction  = regexp.MustCompile(`<form method="post" action="(/[^"]*)">`)
	hiddenField = regexp.MustCompile(`<input type="hidden" name="(\w+)" value="([^"]*)">`)
	complaint   = regexp.MustCompile(`role="alert">([^<]*)|"error":"([^"]*)`)
)

// submit sends the page's form, with its hidden fields and those given.
func (f fetched) submit(ctx context.Context, browser *http.Client, fields url.Values) (fetched, error) {
	action := formAction.FindStringSubmatch(f.body)
	if f.status != http.StatusOK || action == nil {
		return f, f.unexpected()
	}
	for _, field := range hiddenField.FindAllStringSubmatch(f.body, -1) {
		fields.Set(field[1], html.UnescapeString(field[2]))
	}
	return send(ctx, browser, http.MethodPost, originOf(f.url)+action[1], fields, "Origin", originOf(f.url))
}

// unexpected reports a reply's status, with the server's own words if it has any.
func (f fetched) unexpected() error {
	err := fmt.Errorf("%s answered %d", f.url.Path, f.status)
	if m := complaint.FindStringSubmatch(f.body); m != nil {
		return fmt.Errorf("%w: %.300q", err, html.UnescapeString(m[1]+m[2]))
	}
	return err
}
