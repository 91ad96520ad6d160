//! A plan as a Kubernetes Indexed Job, with the `Containerfile` of its image.

use super::plan_folder::PlanFolder;
use motionbox_cache::key_of;
use motionbox_files::Files;
use motionbox_model::Result;
use serde_json::json;

const MAX_PODS: usize = 100;

/// A Job has no way to start one pod after others. Indexes start in order, so the last waits for the rest and joins.
const SCRIPT: &str = r#"set -eu
mkdir -p "$MARKS"
if [ "$JOB_COMPLETION_INDEX" -lt "$TASKS" ]; then
  motionbox render --plan . --segment "$JOB_COMPLETION_INDEX"
  touch "$MARKS/$JOB_COMPLETION_INDEX"
else
  until [ "$(ls "$MARKS" | wc -l)" -ge "$TASKS" ]; do sleep 2; done
  motionbox render --plan . --join "$@"
fi
"#;

/// Writes `job.json` and `Containerfile` in the plan's folder, which the pods find on the claim `motionbox-plan`.
pub fn write_kubernetes(plan: &PlanFolder, image: &str) -> Result<()> {
    let (tasks, key) = (plan.tasks(), &key_of(&(plan.plan(), plan.batch()))[..12]);
    let out = plan.batch().is_none().then(|| format!("--out=film.{}", plan.plan().expected.format.extension()));
    let container = json!({
        "name": "motionbox", "image": image, "workingDir": "/plan",
        "command": ["/bin/sh", "-c", SCRIPT, "motionbox"], "args": Vec::from_iter(out),
        "env": [{ "name": "TASKS", "value": tasks.to_string() }, { "name": "MARKS", "value": format!("done-{key}") }],
        "resources": { "requests": { "cpu": "2", "memory": "4Gi" }, "limits": { "memory": "4Gi" } },
        // Chromium's own sandbox needs user namespaces, which a runtime's default profile denies.
        "securityContext": { "allowPrivilegeEscalation": false, "seccompProfile": { "type": "Unconfined" } },
        "volumeMounts": [{ "name": "plan", "mountPath": "/plan" }],
    });
    let pod = json!({
        "restartPolicy": "Never", "automountServiceAccountToken": false,
        "securityContext": { "runAsNonRoot": true, "runAsUser": 1000, "fsGroup": 1000 },
        "containers": [container],
        "volumes": [{ "name": "plan", "persistentVolumeClaim": { "claimName": "motionbox-plan" } }],
    });
    let job = json!({
        "apiVersion": "batch/v1", "kind": "Job", "metadata": { "name": format!("motionbox-{key}") },
        "spec": {
            "completionMode": "Indexed", "completions": tasks + 1, "parallelism": (tasks + 1).min(MAX_PODS),
            "backoffLimit": 6 + tasks / 10, "template": { "spec": pod },
        },
    });
    plan.folder.write("job.json", format!("{job:#}\n").as_bytes())?;
    Ok(plan.folder.write("Containerfile", include_bytes!("Containerfile"))?)
}
