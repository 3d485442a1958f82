"""oidc-provider-mock on loopback, given what it lacks: PKCE, access tokens for a resource, and introspection."""

import base64
import hashlib
import secrets
import threading
import time
from contextlib import contextmanager
from urllib.parse import parse_qs, unquote_plus, urlsplit

import flask
import httpx2
import jwt
import oidc_provider_mock
from werkzeug.serving import make_server

CLIENT_ID, CLIENT_SECRET = "sumur-test", "a client secret"
REDIRECT = "http://127.0.0.1/assistant"  # an MCP client's; nothing is sent there


class Provider:
    def __init__(self):
        self.opaque, self.challenges, self.asked = {}, set(), []
        app = flask.Flask("oidc_provider_mock")  # for its templates
        app.config["OAUTH2_ACCESS_TOKEN_GENERATOR"] = self._access_token
        oidc_provider_mock.init_app(app, require_nonce=True)
        app.before_request(self._check_pkce)
        app.after_request(self._offer_introspection)
        app.post("/introspect")(self._introspect)
        self.server = make_server("127.0.0.1", 0, app, threaded=True)
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        self.http = httpx2.Client(base_url=self.url, trust_env=False)

    @contextmanager
    def running(self):
        thread = threading.Thread(target=self.server.serve_forever, args=[0.05])
        thread.start()
        try:
            with self.http:
                self.http.get("/jwks")
                yield self
        finally:
            self.server.shutdown()
            thread.join()
            self.server.server_close()

    @property
    def settings(self):
        return {"OIDC_ISSUER": self.url, "OIDC_CLIENT_ID": CLIENT_ID, "OIDC_CLIENT_SECRET": CLIENT_SECRET}

    def knows(self, subject, **claims):
        self.http.put(f"/users/{subject}", json=claims).raise_for_status()

    def approve(self, address, subject):
        """Answer the provider's form, and return the address to which it sends the browser back."""
        return self.http.post(address, data={"sub": subject}).headers["Location"]

    def tokens(self, subject, client_id="assistant", **resource):
        """Run the code flow as an MCP client would."""
        client = {"client_id": client_id, "redirect_uri": REDIRECT}
        asked = client | {"response_type": "code", "scope": "openid profile", "nonce": secrets.token_hex()}
        back = self.approve(httpx2.URL("/oauth2/authorize", params=asked), subject)
        grant = {"grant_type": "authorization_code", "code": parse_qs(urlsplit(back).query)["code"][0]}
        return self.http.post("/oauth2/token", data=client | grant | resource | {"client_secret": "any"}).json()

    def signed(self, claims, key=None, typ="JWT"):
        claims = {"iss": self.url, "iat": int(time.time()), "exp": int(time.time()) + 600} | claims
        present = {name: value for name, value in claims.items() if value is not None}
        return jwt.encode(present, key or self.key.get_private_key(), "RS256", {"kid": self.key_id, "typ": typ})

    def _access_token(self, client, grant_type, user, scope, **_):
        if not (resource := flask.request.form.get("resource")):
            return secrets.token_urlsafe()
        claims = {"sub": user.sub, "aud": resource, "scope": scope, "client_id": client.id}
        return self.signed(user.claims | claims, typ="at+jwt")

    def _check_pkce(self):
        self.key = flask.g.oidc_provider_mock_storage.jwk
        self.key_id = self.key.as_dict()["kid"]
        self.asked.append(flask.request.path)
        self.challenges.add(flask.request.args.get("code_challenge"))
        form = flask.request.form
        if flask.request.path == "/oauth2/token" and form.get("redirect_uri") != REDIRECT:
            self.secret_sent = unquote_plus(flask.request.authorization.password)
            digest = hashlib.sha256(form["code_verifier"].encode()).digest()
            assert base64.urlsafe_b64encode(digest).rstrip(b"=").decode() in self.challenges

    def _offer_introspection(self, response):
        if flask.request.path.endswith("openid-configuration"):
            return flask.jsonify(response.json | {"introspection_endpoint": f"{self.url}/introspect"})
        return response

    def _introspect(self):
        if flask.request.authorization.username != CLIENT_ID:
            flask.abort(401)
        return self.opaque.get(flask.request.form["token"], {"active": False})
