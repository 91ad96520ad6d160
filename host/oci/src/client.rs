//! [`Client`]: the OCI distribution protocol for one repository, with Docker's credentials.

use crate::Reference;
use crate::manifest::{Descriptor, MANIFEST, Manifest, digest_of};
use crate::reference::is_digest;
use anyhow::{Context, Result, bail, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use docker_credential::{CredentialRetrievalError as NoLogin, DockerCredential};
use motionbox_web::http::header::{ACCEPT, AUTHORIZATION, CONTENT_TYPE, LOCATION, WWW_AUTHENTICATE};
use motionbox_web::http::{Method, Request, request::Builder};
use motionbox_web::{Patience, Response, header, is_loopback};
use serde_json::Value;
use url::{Url, form_urlencoded};

const ACCEPTED: &str = "application/vnd.oci.image.manifest.v1+json, application/vnd.oci.image.index.v1+json, application/vnd.docker.distribution.manifest.v2+json";
pub(crate) const MAX_JSON_BYTES: u64 = 4 << 20;

pub(crate) struct Client {
    reference: Reference,
    base: Url,
    /// `pull`, or `pull,push`.
    actions: &'static str,
    authorization: Option<String>,
}

fn with_login(request: Builder, authorization: Option<&str>) -> Builder {
    authorization.into_iter().fold(request, |request, value| request.header(AUTHORIZATION, value))
}

/// A parameter of a challenge such as `Bearer realm="…",service="…"`.
fn parameter<'a>(challenge: &'a str, name: &str) -> Option<&'a str> {
    challenge.split_once(&format!("{name}=\""))?.1.split('"').next()
}

fn success(response: Response, doing: &str) -> Result<Response> {
    let status = response.status();
    if status.is_success() {
        return Ok(response);
    }
    let body =
        motionbox_web::bytes(response, MAX_JSON_BYTES).ok().and_then(|it| serde_json::from_slice::<Value>(&it).ok());
    let said =
        body.as_ref().and_then(|body| body["errors"][0]["message"].as_str()).map(|text| format!(": {text:.200?}"));
    let remedy = if matches!(status.as_u16(), 401 | 403) { ". Log in with `docker login` or `oras login`" } else { "" };
    bail!("cannot {doing}: the registry answered {status}{}{remedy}", said.unwrap_or_default())
}

impl Client {
    pub fn new(reference: &Reference, actions: &'static str) -> Result<Self> {
        Ok(Self { reference: reference.clone(), base: reference.url()?, actions, authorization: None })
    }

    fn credential(&self) -> Result<Option<DockerCredential>> {
        let server = if self.reference.is_docker_hub() { "https://index.docker.io/v1/" } else { &self.reference.host };
        match docker_credential::get_credential(server) {
            Ok(found) => Ok(Some(found)),
            // A helper also fails when it only has no login for the host.
            Err(NoLogin::NoCredentialConfigured | NoLogin::ConfigNotFound | NoLogin::ConfigReadError) => Ok(None),
            Err(NoLogin::HelperFailure { .. } | NoLogin::HelperCommunicationError) => Ok(None),
            Err(error) => bail!("Docker's login for {server} cannot be read: {error}"),
        }
    }

    /// The `Authorization` that answers a challenge.
    fn log_in(&self, challenge: &str) -> Result<Option<String>> {
        let credential = self.credential()?;
        let basic = match &credential {
            Some(DockerCredential::UsernamePassword(user, password)) => {
                Some(format!("Basic {}", BASE64_STANDARD.encode(format!("{user}:{password}"))))
            }
            _ => None,
        };
        if !challenge.to_ascii_lowercase().starts_with("bearer") {
            return Ok(basic);
        }
        let mut realm: Url = parameter(challenge, "realm").context("the registry names no token server")?.parse()?;
        let is_safe = realm.scheme() == "https" || (is_loopback(&realm) && is_loopback(&self.base));
        ensure!(is_safe, "the registry's token server, {realm}, is not HTTPS");
        let scope = format!("repository:{}:{}", self.reference.name, self.actions);
        let asked = [("service", parameter(challenge, "service").unwrap_or_default()), ("scope", &scope)];
        let response = if let Some(DockerCredential::IdentityToken(token)) = &credential {
            let own = [("grant_type", "refresh_token"), ("client_id", "motionbox"), ("refresh_token", token)];
            let form = form_urlencoded::Serializer::new(String::new()).extend_pairs(asked).extend_pairs(own).finish();
            let request =
                Request::builder().method(Method::POST).header(CONTENT_TYPE, "application/x-www-form-urlencoded");
            motionbox_web::send(&realm, request, form, Patience::USUAL)?
        } else {
            realm.query_pairs_mut().extend_pairs(asked);
            motionbox_web::send(&realm, with_login(Request::builder(), basic.as_deref()), (), Patience::USUAL)?
        };
        let body: Value = serde_json::from_slice(&motionbox_web::bytes(success(response, "log in")?, MAX_JSON_BYTES)?)?;
        let token =
            body["token"].as_str().or(body["access_token"].as_str()).context("the token server gave no token")?;
        Ok(Some(format!("Bearer {token}")))
    }

    /// With a body, which has its type, it follows no redirect. The login goes only to the registry itself.
    fn ask(&mut self, url: &Url, upload: Option<(Method, &str, &[u8])>) -> Result<Response> {
        let once = |client: &Self| {
            let request = |url: &Url| {
                let own = client.authorization.as_deref().filter(|_| url.origin() == client.base.origin());
                with_login(Request::builder().header(ACCEPT, ACCEPTED), own)
            };
            let sent = match &upload {
                Some((method, kind, body)) => motionbox_web::send(
                    url,
                    request(url).method(method).header(CONTENT_TYPE, *kind),
                    *body,
                    Patience::USUAL,
                ),
                None => motionbox_web::get(url, request),
            };
            sent.with_context(|| format!("cannot reach {}", client.reference.host))
        };
        let response = once(self)?;
        // A server that the registry sends us on to must not choose where the login goes.
        let is_own = motionbox_web::origin_of(&response) == Some(self.base.origin());
        let Some(challenge) = header(&response, WWW_AUTHENTICATE).filter(|_| is_own && response.status() == 401) else {
            return Ok(response);
        };
        self.authorization = self.log_in(challenge)?;
        once(self)
    }

    /// What lies at a path of the repository, such as `manifests/1.0`, with its digest. None if it has no such thing.
    pub fn manifest(&mut self, path: &str) -> Result<Option<(Manifest, String)>> {
        let response = self.ask(&self.base.join(path)?, None)?;
        if response.status() == 404 {
            return Ok(None);
        }
        let bytes = motionbox_web::bytes(success(response, "read a manifest")?, MAX_JSON_BYTES)?;
        let (digest, asked) = (digest_of(&bytes), path.strip_prefix("manifests/").filter(|it| is_digest(it)));
        ensure!(asked.is_none_or(|asked| asked == digest), "the registry gave another manifest than was asked for");
        Ok(Some((serde_json::from_slice(&bytes).context("a manifest is malformed")?, digest)))
    }

    pub fn blob(&mut self, Descriptor { digest, size, .. }: &Descriptor, limit: u64) -> Result<Vec<u8>> {
        ensure!(is_digest(digest), "a layer's digest is not SHA-256");
        ensure!(*size <= limit, "a layer has {size} bytes, and the limit is {limit}");
        let response = success(self.ask(&self.base.join(&format!("blobs/{digest}"))?, None)?, "download a layer")?;
        let bytes = motionbox_web::bytes(response, *size).context("cannot download a layer")?;
        ensure!(digest_of(&bytes) == *digest, "the registry gave other bytes than {digest}");
        Ok(bytes)
    }

    pub fn push_blob(&mut self, bytes: &[u8]) -> Result<()> {
        let (start, kind) = (self.base.join("blobs/uploads/")?, "application/octet-stream");
        let begun = success(self.ask(&start, Some((Method::POST, kind, &[])))?, "start an upload")?;
        let mut place = start.join(header(&begun, LOCATION).context("the registry names no place for an upload")?)?;
        place.query_pairs_mut().append_pair("digest", &digest_of(bytes));
        success(self.ask(&place, Some((Method::PUT, kind, bytes)))?, "upload a layer").map(drop)
    }

    pub fn push_manifest(&mut self, bytes: &[u8]) -> Result<()> {
        let place = self.base.join(&format!("manifests/{}", self.reference.version()))?;
        success(self.ask(&place, Some((Method::PUT, MANIFEST, bytes)))?, "upload the manifest").map(drop)
    }
}
