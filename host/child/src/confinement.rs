//! [`Confinement`]: what a child may touch. Landlock enforces it where the kernel has it, and for a tool's program so
//! does macOS's sandbox.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

/// What a dynamically linked program reads to start, and to learn about the processor.
const SYSTEM: [&str; 17] = [
    "/bin",
    "/lib",
    "/lib64",
    "/usr/bin",
    "/usr/lib",
    "/usr/lib64",
    "/usr/local/lib",
    "/usr/local/lib64",
    "/nix/store",
    "/gnu/store",
    "/home/linuxbrew/.linuxbrew",
    "/etc/ld.so.cache",
    "/etc/localtime",
    "/dev/urandom",
    "/proc/cpuinfo",
    "/sys/devices/system/cpu",
    "/sys/devices/system/node",
];

/// What any program may need besides: other programs, their data, and settings that are no one's own.
const INSTALLED: &str = "/sbin /usr/sbin /usr/libexec /usr/share /usr/include /usr/local/bin /usr/local/libexec
    /usr/local/share /etc/alternatives /etc/fonts /etc/gitconfig /etc/mime.types /etc/ssl/openssl.cnf /var/cache/fontconfig
    /dev/zero /dev/random /proc/meminfo /System/Library /Library/Apple /Library/Developer /Library/Fonts /Library/Frameworks
    /Applications/Xcode.app /private/var/select /opt/homebrew/Cellar /opt/homebrew/opt /opt/homebrew/bin /opt/homebrew/lib
    /opt/homebrew/share /usr/local/Cellar /usr/local/opt";

/// What finds a server, and trusts it.
const NETWORK: &str = "/etc/hosts /etc/resolv.conf /etc/nsswitch.conf /etc/host.conf /etc/gai.conf /etc/services
    /etc/ssl/certs /etc/ssl/cert.pem /etc/pki/ca-trust /etc/pki/tls/certs /opt/homebrew/etc/ca-certificates";

#[derive(Debug, Default)]
pub struct Confinement {
    /// All that it can read besides what it writes. With none, only its writing is confined.
    readable: Option<Vec<PathBuf>>,
    pub input: Option<File>,
    /// Files and folders that it can read, held open so that no link can take their place.
    pub handles: Vec<(File, PathBuf)>,
    has_network: bool,
    /// It cannot make links in these, since another program might follow one.
    pub writable: Vec<PathBuf>,
    pub scratch: Option<PathBuf>,
}

impl Confinement {
    /// For a program that sees only itself, its libraries and what is then added, and has no TCP.
    pub fn sealed(program: &Path) -> Self {
        let program = program.canonicalize().unwrap_or_else(|_| program.to_owned());
        let beside = program.ancestors().nth(2).into_iter().flat_map(|top| [top.join("lib"), top.join("lib64")]);
        let named = std::env::var_os("LD_LIBRARY_PATH").unwrap_or_default();
        let libraries = beside.chain(std::env::split_paths(&named).filter(|path| path.is_absolute()));
        let readable = SYSTEM.into_iter().map(PathBuf::from).chain(libraries).chain([program.clone()]).collect();
        Self { readable: Some(readable), ..Self::default() }
    }

    /// For a program that a tool chose. It is started from [`Self::command`].
    pub fn for_tool(program: &Path, has_network: bool) -> Self {
        let mut sealed = Self { has_network, ..Self::sealed(program) };
        let network = if has_network { NETWORK } else { "" };
        sealed.allow_reading([INSTALLED, network].iter().flat_map(|paths| paths.split_whitespace()).map(PathBuf::from));
        sealed
    }

    /// A command for [`Self::apply`], whose program also has no socket beyond its grant and cannot leave its group.
    /// Fails where nothing can confine it.
    pub fn command(&self, program: &Path) -> io::Result<Command> {
        #[cfg(target_os = "linux")]
        if Self::landlock_version()?.is_some() {
            return crate::seccomp::command(program, self.has_network);
        }
        if cfg!(target_os = "macos") && Path::new(crate::seatbelt::PROGRAM).exists() {
            let real = |paths: &[PathBuf]| Vec::from_iter(paths.iter().flat_map(|path| path.canonicalize()));
            // A handle's path had no link when it was opened, and the sandbox judges where a path leads.
            let mut readable = real(self.readable.as_deref().unwrap_or_default());
            readable.extend(self.handles.iter().map(|(_, path)| path.clone()));
            let writable = [self.writable.clone(), real(self.scratch.as_slice())].concat();
            return Ok(crate::seatbelt::command(program, &readable, &writable, self.has_network));
        }
        Err(io::Error::new(
            io::ErrorKind::Unsupported,
            "this system has neither Landlock (Linux 5.13) nor sandbox-exec",
        ))
    }

    /// For one that is sealed.
    pub fn allow_reading(&mut self, paths: impl IntoIterator<Item = PathBuf>) {
        self.readable.get_or_insert_default().extend(paths);
    }

    /// Has `spawn` start a child that is confined, as is all that the child starts.
    pub fn apply<T: Send>(&self, spawn: impl FnOnce() -> io::Result<T> + Send) -> io::Result<T> {
        // Landlock binds a thread and its descendants for good, so a thread is spent on it.
        on_own_thread(|| self.restrict_thread().and_then(|_| spawn()))
    }

    /// The version of Landlock that is enforced here, if any.
    pub fn landlock_version() -> io::Result<Option<u32>> {
        on_own_thread(|| Self::default().restrict_thread())
    }

    #[cfg(target_os = "linux")]
    fn restrict_thread(&self) -> io::Result<Option<u32>> {
        use landlock::{
            ABI, Access, AccessFs, AccessNet, LandlockStatus, PathBeneath, Ruleset, RulesetAttr, RulesetCreatedAttr,
            Scope, path_beneath_rules,
        };
        let restrict = || {
            let mut rules = Ruleset::default().scope(Scope::Signal)?;
            let mut handled = AccessFs::from_write(ABI::V3);
            if self.readable.is_some() {
                handled = AccessFs::from_all(ABI::V9);
                rules = rules.scope(Scope::AbstractUnixSocket)?;
            }
            if self.readable.is_some() && !self.has_network {
                rules = rules.handle_access(AccessNet::from_all(ABI::V4))?;
            }
            let mut rules = (rules.handle_access(handled)?.create()?)
                .add_rules(path_beneath_rules(["/dev/null"], handled))?
                .add_rules(path_beneath_rules(&self.scratch, handled))?
                .add_rules(path_beneath_rules(&self.writable, handled & !AccessFs::MakeSym))?
                .add_rules(path_beneath_rules(self.readable.iter().flatten(), AccessFs::from_read(ABI::V1)))?;
            if let Some(input) = &self.input {
                rules = rules.add_rule(PathBeneath::new(input, AccessFs::ReadFile))?;
            }
            for (handle, _) in &self.handles {
                let is_folder = handle.metadata().is_ok_and(|facts| facts.is_dir());
                let reading = if is_folder { AccessFs::from_read(ABI::V1) } else { AccessFs::ReadFile.into() };
                rules = rules.add_rule(PathBeneath::new(handle, reading))?;
            }
            rules.restrict_self()
        };
        Ok(match restrict().map_err(io::Error::other)?.landlock {
            LandlockStatus::Available { effective_abi, .. } => Some(effective_abi as u32),
            _ => None,
        })
    }

    #[cfg(not(target_os = "linux"))]
    fn restrict_thread(&self) -> io::Result<Option<u32>> {
        Ok(None)
    }
}

fn on_own_thread<T: Send>(work: impl FnOnce() -> io::Result<T> + Send) -> io::Result<T> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().spawn_scoped(scope, work)?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
