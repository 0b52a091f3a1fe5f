//! A throwaway etcd and kube-apiserver on loopback. No controller runs.

use std::fs::File;
use std::net::TcpListener;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use crate::support::{Ran, Repo};

const START_LIMIT: Duration = Duration::from_secs(180);

pub struct Server {
    programs: Vec<Child>,
    state: Repo,
}

impl Server {
    pub fn start() -> Server {
        let listeners = [(); 3].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
        let [client, peer, port] = listeners.map(|it| it.local_addr().unwrap().port());
        let mut server = Server { programs: Vec::new(), state: Repo::plain(&[]) };
        let token =
            format!("{:x}", std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), port));
        server.state.write("tokens.csv", format!("{token},admin,admin,system:masters\n"));
        server.state.write(
            "kubeconfig",
            format!(
                "apiVersion: v1\nkind: Config\ncurrent-context: test\n\
                 clusters: [{{name: test, cluster: {{server: 'https://127.0.0.1:{port}', certificate-authority: apiserver.crt}}}}]\n\
                 users: [{{name: test, user: {{token: '{token}'}}}}]\n\
                 contexts: [{{name: test, context: {{cluster: test, user: test}}}}]\n"
            ),
        );
        server.succeed("openssl genrsa -out key 2048");
        let [client, peer] = [client, peer].map(|port| format!("http://127.0.0.1:{port}"));
        server.spawn(&format!(
            "etcd --data-dir=etcd --unsafe-no-fsync --listen-client-urls={client} \
             --advertise-client-urls={client} --listen-peer-urls={peer} \
             --initial-advertise-peer-urls={peer} --initial-cluster=default={peer}"
        ));
        // No controller would take off the finalizers of garbage collection and of storage.
        server.spawn(&format!(
            "kube-apiserver --etcd-servers={client} --bind-address=127.0.0.1 --secure-port={port} \
             --advertise-address=127.0.0.1 --endpoint-reconciler-type=none --cert-dir=. \
             --token-auth-file=tokens.csv --authorization-mode=RBAC --enable-garbage-collector=false \
             --service-account-key-file=key --service-account-signing-key-file=key \
             --service-account-issuer=https://127.0.0.1 --service-cluster-ip-range=10.96.0.0/16 \
             --disable-admission-plugins=ServiceAccount,StorageObjectInUseProtection"
        ));
        let started = Instant::now();
        while server.shell("kubectl get --raw /readyz").code != 0 {
            let has_ended = server.programs.iter_mut().any(|it| it.try_wait().unwrap().is_some());
            let logs = || server.state.read("etcd.log") + &server.state.read("kube-apiserver.log");
            assert!(!has_ended && started.elapsed() < START_LIMIT, "{}", logs());
            std::thread::sleep(Duration::from_millis(500));
        }
        server.succeed("kubectl create namespace shop");
        server
    }

    fn command(&self, program: &str) -> Command {
        let mut command = self.state.command(program);
        command.env("KUBECONFIG", self.state.path("kubeconfig")).stdin(Stdio::null());
        command.env("KUBECACHEDIR", self.state.path("cache"));
        command
    }

    fn spawn(&mut self, line: &str) {
        let words: Vec<_> = line.split(' ').collect();
        let log = File::create(self.state.path(&format!("{}.log", words[0]))).unwrap();
        let mut command = self.command(words[0]);
        command.args(&words[1..]).stdout(log.try_clone().unwrap()).stderr(log);
        self.programs.push(command.spawn().unwrap());
    }

    pub fn shell(&self, line: &str) -> Ran {
        self.command("sh").args(["-c", line]).output().unwrap().into()
    }

    pub fn succeed(&self, line: &str) -> String {
        let ran = self.shell(line);
        assert_eq!(ran.code, 0, "{line}: {}", ran.stderr);
        ran.stdout
    }

    /// Runs `kubectl VERB` on a manifest, and gives its output or its complaint.
    pub fn kubectl(&self, verb: &str, manifest: &str) -> Result<String, String> {
        self.state.write("manifest.yaml", manifest);
        let ran = self.shell(&format!("kubectl {verb} -f manifest.yaml"));
        if ran.code == 0 { Ok(ran.stdout) } else { Err(ran.stderr) }
    }

    pub fn dump(&self, manifest: &str) -> String {
        self.kubectl("get -o yaml --show-managed-fields", manifest).unwrap()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        for program in &mut self.programs {
            let _ = program.kill().and_then(|()| program.wait());
        }
    }
}
