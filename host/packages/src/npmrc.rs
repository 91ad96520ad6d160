//! [`Npmrc`]: the user's npm settings, from the environment and their `.npmrc`.
//!
//! A project's own `.npmrc` is not read: whoever can write a film could then choose the host that is contacted.

use crate::{Error, Result};
use base64::prelude::{BASE64_STANDARD, Engine};
use ini::{Ini, ParseOption};
use std::collections::HashMap;
use std::path::PathBuf;
use url::Url;

const NPM: &str = "https://registry.npmjs.org/";

/// It has no `Debug`, since it holds tokens.
pub(crate) struct Npmrc(HashMap<String, String>);

/// Replaces each `${NAME}` with that variable, as npm does.
fn expand(text: &str) -> String {
    let mut pieces = text.split("${");
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |done, piece| {
        let (name, rest) = piece.split_once('}').unwrap_or((piece, ""));
        done + &std::env::var(name.trim_end_matches('?')).unwrap_or_default() + rest
    })
}

impl Npmrc {
    pub fn read() -> Result<Self> {
        let from_environment = |(name, value): (std::ffi::OsString, std::ffi::OsString)| {
            let (_, key) =
                name.to_str()?.split_at_checked(11).filter(|(start, _)| start.eq_ignore_ascii_case("npm_config_"))?;
            let key = if key.starts_with("//") { key.to_owned() } else { key.to_lowercase().replace('_', "-") };
            Some((key, value.into_string().ok().filter(|value| !value.is_empty())?))
        };
        let mut settings: HashMap<String, String> = std::env::vars_os().filter_map(from_environment).collect();
        let user =
            settings.get("userconfig").map(PathBuf::from).or(std::env::home_dir().map(|home| home.join(".npmrc")));
        for path in user.into_iter().chain(settings.get("globalconfig").map(PathBuf::from)) {
            let Ok(bytes) = std::fs::read(&path) else { continue };
            // A key such as `@scope:registry` holds a colon, which the parser would take for the key's end.
            let text = motionbox_film::decode(&bytes).0.replace(':', "\u{1}");
            let lines = text.lines().filter(|line| line.contains('=')).collect::<Vec<_>>().join("\n");
            let file = Ini::load_from_str_opt(&lines, ParseOption { enabled_escape: false, ..ParseOption::default() });
            let file = file.map_err(|error| Error::Failed(format!("cannot read {}: {error}", path.display())))?;
            for (key, value) in file.general_section().iter().rev() {
                let [key, value] = [key, value].map(|text| expand(&text.replace('\u{1}', ":")));
                settings.entry(key).or_insert(value);
            }
        }
        Ok(Self(settings))
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.0.get(key).map(String::as_str).filter(|value| !["", "null", "false"].contains(value))
    }

    /// It ends with `/`.
    pub fn registry(&self, package: &str) -> Result<Url> {
        let scoped = package.split_once('/').and_then(|(scope, _)| self.get(&format!("{scope}:registry")));
        let text = scoped.or(self.get("registry")).unwrap_or(NPM).trim_end_matches('/');
        Url::parse(&format!("{text}/"))
            .map_err(|error| Error::Failed(format!("npm's registry setting is wrong: {error}")))
    }

    /// npm fetches its own registry's tarballs from the configured one.
    pub fn tarball(&self, package: &str, url: &str) -> Result<Url> {
        let url = self.registry(package)?.join(url.strip_prefix(NPM).unwrap_or(url));
        url.map_err(|error| Error::Failed(format!("the registry gives {package} a wrong address: {error}")))
    }

    /// The `Authorization` header of the longest configured prefix of `url`.
    pub fn authorization(&self, url: &Url) -> Option<String> {
        let place = format!("//{}", &url[url::Position::BeforeHost..url::Position::AfterPath]);
        place.rmatch_indices('/').find_map(|(at, _)| {
            let get = |key: &str| {
                [&place[..=at], &place[..at]].iter().find_map(|prefix| self.get(&format!("{prefix}:{key}")))
            };
            let login = || {
                let password = BASE64_STANDARD.decode(get("_password")?).ok()?;
                Some(BASE64_STANDARD.encode(format!("{}:{}", get("username")?, String::from_utf8_lossy(&password))))
            };
            let basic = get("_auth").map(str::to_owned).or_else(login).map(|login| format!("Basic {login}"));
            get("_authToken").map(|token| format!("Bearer {token}")).or(basic)
        })
    }
}
