//! MCP on stdio. This is the only code that knows the protocol.

use crate::args::ServerArgs;
use crate::output::warn_of_missing_sandbox;
use crate::toolbox::{self, Lifetime};
use crate::{skills, tool_list};
use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use motionbox_registry::Descriptor;
use motionbox_sandbox::{Jobs, Reply, Toolbox};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListResourcesResult,
    ListToolsResult, PaginatedRequestParams, ProgressNotificationParam, ReadResourceRequestParams,
    ReadResourceResponse, ReadResourceResult, Resource, ResourceContents, ServerCapabilities, ServerConfig,
    SubscriptionFilter, Tool,
};
use rmcp::service::{NotificationContext, RequestContext, ServerInitializeError, SubscriptionContext};
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use std::sync::Arc;
use std::time::Duration;

/// For each family of tools, by how its names begin.
const INSTRUCTIONS: [(&str, &str); 2] = [
    (
        "motion_",
        "motionbox makes videos from HTML. Create a project (motion_create_project), write its index.html (motion_edit_project) and bring in media (motion_import_assets). Look at frames and give the user the live preview (motion_open_preview, with stills). Then export a verified MP4 (motion_export_request) and wait for it (motion_get_project with exportJobId and waitSeconds). Each write quotes the revision and version id that you last saw, and takes a requestId that makes a retry safe. The user's comments from the preview arrive in motion_get_project; answer them with resolveComments in motion_edit_project.",
    ),
    (
        "om_",
        "The om_* tools work on a film in a plain folder, whose files you edit yourself. Start one (om_new) and open the Studio (om_studio_start). Then loop: wait for the user's comment (om_inbox_next), see its frame (om_look), edit, and answer (om_done). To finish: om_check, om_qa, om_render, om_share.",
    ),
];

const SKILLS: &str = "Before your first film, read the skill motion-production, which points to the others. If it is not installed, it is this server's resource skill://motion-production/SKILL.md.";

/// Far above what any tool takes, so that a call that is too large gets an error that names its limit.
const MAX_MESSAGE_BYTES: usize = 256 << 20;

/// How often the operator's registry is looked at. A call or a list always looks.
const WATCH: Duration = Duration::from_millis(250);

struct Server {
    toolbox: Arc<Toolbox>,
    has_registry: bool,
    jobs: Jobs,
}

/// Calls `tell` whenever the tools have changed, until it fails.
async fn watch<E, F: Future<Output = Result<(), E>>>(toolbox: Arc<Toolbox>, tell: impl Fn() -> F) {
    let listed = || Vec::from_iter(toolbox.tools().iter().map(|tool| tool.fingerprint.clone()));
    let mut last = listed();
    loop {
        tokio::time::sleep(WATCH).await;
        if std::mem::replace(&mut last, listed()) != last && tell().await.is_err() {
            return;
        }
    }
}

fn as_listed(tool: &motionbox_sandbox::Tool) -> serde_json::Result<Tool> {
    let Descriptor { name, description, input_schema, output_schema, annotations } = match tool.limits.job_after_ms {
        _ if tool.is_built_in => tool_list::shortened(&tool.descriptor),
        Some(_) => Jobs::describe(&tool.descriptor),
        None => tool.descriptor.clone(),
    };
    let mut listed = Tool::new(name, description, input_schema).annotate(serde_json::from_value(annotations.into())?);
    listed.output_schema = output_schema;
    Ok(listed)
}

pub async fn serve(args: &ServerArgs) -> Result<()> {
    let toolbox = toolbox::build(args, None, Lifetime::Connection)?.0;
    warn_of_missing_sandbox();
    let server = Server { toolbox, has_registry: args.registry.is_some(), jobs: Jobs::default() };
    let (input, output) = rmcp::transport::io::stdio_pipes();
    match server.serve(AsyncRwTransport::new_server(input, output).with_max_line_length(MAX_MESSAGE_BYTES)).await {
        Ok(running) => Ok(running.waiting().await.map(drop)?),
        // Some clients start a server only to ask which revisions it speaks.
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(error) => Err(error.into()),
    }
}

fn refuse_cursor(page: Option<PaginatedRequestParams>) -> Result<(), ErrorData> {
    let cursor = page.and_then(|page| page.cursor);
    cursor.map_or(Ok(()), |_| Err(ErrorData::invalid_params("the list has one page, so no cursor was issued", None)))
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let tools = self.toolbox.tools();
        let is_listed = |(start, _): &&(&str, &str)| tools.iter().any(|tool| tool.descriptor.name.starts_with(start));
        let instructions: Vec<&str> =
            INSTRUCTIONS.iter().filter(is_listed).map(|(_, text)| *text).chain([SKILLS]).collect();
        let offered = ServerCapabilities::builder().enable_resources().enable_tools();
        ServerConfig::new(if self.has_registry { offered.enable_tool_list_changed() } else { offered }.build())
            .with_server_info(Implementation::new("motionbox", env!("CARGO_PKG_VERSION")))
            .with_instructions(instructions.join(" "))
    }

    /// A client that shakes hands is told of changes from then on. A stateless one subscribes.
    async fn on_initialized(&self, NotificationContext { peer, .. }: NotificationContext<RoleServer>) {
        let toolbox = Arc::clone(&self.toolbox);
        if self.has_registry {
            tokio::spawn(async move { watch(toolbox, || peer.notify_tool_list_changed()).await });
        }
    }

    fn accepted_subscription_filter(&self, requested: &SubscriptionFilter) -> Option<SubscriptionFilter> {
        self.has_registry.then(|| requested.clone())
    }

    async fn listen(&self, context: SubscriptionContext) -> Result<(), ErrorData> {
        tokio::select! {
            () = context.cancelled() => Ok(()),
            () = watch(Arc::clone(&self.toolbox), || context.sink().notify_tool_list_changed()) => Ok(()),
        }
    }

    async fn list_tools(
        &self,
        page: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        refuse_cursor(page)?;
        let tools: serde_json::Result<_> = self.toolbox.tools().iter().map(|tool| as_listed(tool)).collect();
        tools.map(ListToolsResult::with_all_items).map_err(|error| ErrorData::internal_error(error.to_string(), None))
    }

    async fn list_resources(
        &self,
        page: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListResourcesResult, ErrorData> {
        refuse_cursor(page)?;
        let listed = skills::files().into_iter().map(|file| {
            let mut resource = Resource::new(file.uri(), file.path()).with_mime_type(file.media_type());
            resource.description = file.description().map(str::to_owned);
            resource.with_size(file.text().len() as u64)
        });
        Ok(ListResourcesResult::with_all_items(listed.collect()))
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<ReadResourceResponse, ErrorData> {
        let file = skills::files().into_iter().find(|file| file.uri() == request.uri);
        let file = file.ok_or_else(|| ErrorData::resource_not_found("resources/list has no such URI", None))?;
        let contents = ResourceContents::text(file.text(), file.uri()).with_mime_type(file.media_type());
        Ok(ReadResourceResult::new(vec![contents]).into())
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        // A tool that reports faster than the client reads loses the excess.
        let (sender, mut reports) = tokio::sync::mpsc::channel(4);
        let (name, arguments) = (&request.name, request.arguments.unwrap_or_default());
        let tool = self.toolbox.tools().into_iter().find(|tool| tool.descriptor.name == *name);
        let patience = tool.as_ref().and_then(|tool| tool.limits.job_after_ms).map(Duration::from_millis);
        let call = async {
            match patience {
                Some(wait) => self.jobs.call(&self.toolbox, name, arguments, wait).await,
                None => self.toolbox.call(name, arguments, move |message| drop(sender.try_send(message))).await,
            }
        };
        let forward = async {
            let mut count = 0.0;
            while let (Some(message), Some(token)) = (reports.recv().await, context.meta.get_progress_token()) {
                count += 1.0;
                let _ = context
                    .peer
                    .notify_progress(ProgressNotificationParam::new(token, count).with_message(message))
                    .await;
            }
            std::future::pending().await
        };
        let outcome = tokio::select! {
            outcome = call => outcome,
            // rmcp drops the reply to a cancelled request.
            () = context.ct.cancelled() => return Err(ErrorData::internal_error("the call was cancelled", None)),
            never = forward => never,
        };
        let has_schema = patience.is_none() && tool.is_some_and(|tool| tool.descriptor.output_schema.is_some());
        Ok(match outcome {
            Ok(Reply { value, images }) => {
                // Some clients show only the structured content of a result that has it, but a schema demands it.
                let mut result = if images.is_empty() || has_schema {
                    CallToolResult::structured(value)
                } else {
                    CallToolResult::success(vec![ContentBlock::text(value.to_string())])
                };
                let images =
                    images.into_iter().map(|(kind, bytes)| ContentBlock::image(BASE64_STANDARD.encode(bytes), kind));
                result.content.extend(images);
                result
            }
            Err(failure) => CallToolResult::error(vec![ContentBlock::text(failure.to_reply().to_string())]),
        }
        .into())
    }
}
