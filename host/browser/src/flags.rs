//! How Chromium is started.

/// For a film's browser, and never for one that visits a site.
pub(crate) const FILM_FLAGS: &[&str] = &[
    // Every request is answered or refused over the pipe. These close the routes that interception does not see.
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    // The film's origin is HTTPS, and with an open network it may name HTTP URLs. The headless shell knows only the second.
    "--allow-running-insecure-content",
    "--blink-settings=allowRunningOfInsecureContent=true",
    "--enable-unsafe-swiftshader",
    "--enable-unsafe-webgpu",
    "--enable-features=CanvasDrawElement",
];

pub(crate) const FLAGS: &[&str] = &[
    "--remote-debugging-pipe",
    // Nothing but the page runs.
    "--no-first-run",
    "--no-default-browser-check",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-component-extensions-with-background-pages",
    "--disable-default-apps",
    "--disable-extensions",
    "--disable-sync",
    "--disable-breakpad",
    "--disable-hang-monitor",
    // A prompt would be drawn over the film, and wait for ever.
    "--deny-permission-prompts",
    "--disable-dev-shm-usage",
    // With MacAppCodeSignClone, each Chrome that is killed leaves a copy of itself on the disk.
    "--disable-features=MacAppCodeSignClone,AutoupgradeMixedContent,Translate,MediaRouter,OptimizationHints,PaintHolding,SpareRendererForSitePerProcess,InitialWebUI,WebUIOmniboxPopup,WebUIOmniboxAimPopup",
    "--password-store=basic",
    "--use-mock-keychain",
    "--mute-audio",
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    // The same pixels on every machine, and each frame whole when it is drawn.
    "--force-color-profile=srgb",
    "--force-device-scale-factor=1",
    "--font-render-hinting=none",
    "--disable-lcd-text",
    "--hide-scrollbars",
    "--run-all-compositor-stages-before-draw",
    "--disable-new-content-rendering-timeout",
    "--disable-checker-imaging",
    "--disable-threaded-animation",
    "--disable-partial-raster",
];

/// A page could otherwise save files in the user's Downloads, and start their mail program with a `mailto:` URL.
pub(crate) const PREFERENCES: &str = r#"{
  "download_restrictions": 3,
  "policy": { "url_blocklist": ["*"], "url_allowlist": ["https://*", "http://*", "about:*", "blob:*", "data:*"] }
}"#;
