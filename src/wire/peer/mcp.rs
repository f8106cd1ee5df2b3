//! Asking an MCP rate tool over Streamable HTTP: a handshake, the tool list, then a call a target.

use super::{
    Context, Outgoing, Stage, is_printable,
    object::Object,
    quotes::Words,
    reply::{Reply, check_status, saying},
    tool::Tool,
};
use crate::{
    domain::{Currency, Error, Result, When, peer::Carrier},
    wire::{
        json,
        jsonrpc::{INVALID_PARAMS, METHOD_NOT_FOUND},
        mcp::{NEWEST_HANDSHAKE, REVISIONS, STATELESS, UNSUPPORTED_VERSION},
    },
};

const CLIENT_INFO: &str =
    concat!(r#"{"name":"fxwitness","version":""#, env!("CARGO_PKG_VERSION"), r#""}"#);
/// It had another transport, but servers that moved on still answer with its date.
const FIRST_REVISION: &str = "2024-11-05";
const MAX_PAGES: u32 = 8;

/// What the handshake and the tool list settled.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Session {
    link: Link,
    tools: Vec<Tool>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Link {
    revision: &'static str,
    id: Option<String>,
}

/// What the last request asked.
enum Asked {
    Discover,
    Initialize,
    Initialized,
    Tools { page: u32 },
    Quote { tool: Tool, target: Currency },
}

pub struct Script {
    asked: Asked,
    session: Session,
    /// Whether the session was opened in this call, so that opening another would not help.
    session_is_fresh: bool,
    targets_done: usize,
}

impl Script {
    pub fn open(context: &mut Context) -> (Self, Outgoing) {
        let session = context.memory.session.clone().unwrap_or_else(Session::unopened);
        let mut script =
            Self { asked: Asked::Discover, session, session_is_fresh: false, targets_done: 0 };
        // With nothing remembered, or no tool that suits this conversion, ask afresh.
        let first = script.call_tool(context).ok().flatten();
        let first = first.unwrap_or_else(|| script.discover(context));
        (script, first)
    }

    pub fn receive(
        &mut self,
        context: &mut Context,
        reply: &Reply<'_>,
        session_id: Option<&str>,
    ) -> Result<Option<Outgoing>> {
        match &self.asked {
            Asked::Discover => match reply.result() {
                Ok(result) if result.lists("supportedVersions", STATELESS) => {
                    Ok(Some(self.list_tools(context, 1, None)))
                }
                Err(error) if matches!(reply.status, 300..=399 | 401 | 403 | 429) => Err(error),
                // Older servers refuse this method in every way that can be imagined.
                _ => Ok(Some(self.initialize(context))),
            },
            Asked::Initialize => self.agree(&reply.result()?, session_id, context).map(Some),
            Asked::Initialized => {
                check_status(reply.status, reply.body)?;
                Ok(Some(self.list_tools(context, 1, None)))
            }
            &Asked::Tools { page } => {
                let result = reply.result()?;
                self.session.tools.extend(result.objects("tools").iter().filter_map(Tool::read));
                match result.text("nextCursor").filter(|_| page < MAX_PAGES) {
                    Some(cursor) => Ok(Some(self.list_tools(context, page + 1, Some(&cursor)))),
                    None => {
                        context.memory.session = Some(self.session.clone());
                        self.call_tool(context)
                    }
                }
            }
            Asked::Quote { .. } if !self.session_is_fresh && has_forgotten_us(reply) => {
                Ok(Some(self.discover(context)))
            }
            Asked::Quote { tool, target } => {
                read_quote(context, &reply.result()?, tool, *target);
                self.targets_done += 1;
                self.call_tool(context)
            }
        }
    }

    fn discover(&mut self, context: &mut Context) -> Outgoing {
        context.memory.session = None;
        (self.session, self.session_is_fresh) = (Session::unopened(), true);
        self.asked = Asked::Discover;
        self.call(context, Stage::Handshake, "server/discover", Vec::new())
    }

    fn initialize(&mut self, context: &mut Context) -> Outgoing {
        self.asked = Asked::Initialize;
        let members = format!(
            r#""protocolVersion":"{NEWEST_HANDSHAKE}","capabilities":{{}},"clientInfo":{CLIENT_INFO}"#
        );
        accepting(context.call(Stage::Handshake, context.url.clone(), "initialize", &members))
    }

    fn agree(
        &mut self,
        result: &Object<'_>,
        id: Option<&str>,
        context: &Context,
    ) -> Result<Outgoing> {
        let offered = result.text("protocolVersion").unwrap_or_default();
        let mut known = REVISIONS.into_iter().chain([FIRST_REVISION]);
        let revision = known.find(|&revision| revision == offered && revision != STATELESS);
        let revision = revision.ok_or_else(|| {
            Error::protocol(saying("it offers no revision that we speak", &offered))
        })?;
        if id.is_some_and(|id| !is_printable(id)) {
            return Err(Error::protocol("its session id is not printable ASCII"));
        }
        self.session.link = Link { revision, id: id.map(str::to_owned) };
        self.asked = Asked::Initialized;
        let body = r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#.to_owned();
        Ok(self.session.link.address(Outgoing::post(Stage::Handshake, context.url.clone(), body)))
    }

    fn list_tools(&mut self, context: &mut Context, page: u32, cursor: Option<&str>) -> Outgoing {
        self.asked = Asked::Tools { page };
        let members = cursor.map(|cursor| format!(r#""cursor":{}"#, json::write(&cursor)));
        self.call(context, Stage::Tools, "tools/list", Vec::from_iter(members))
    }

    /// The call for the next target, or none after the last.
    fn call_tool(&mut self, context: &mut Context) -> Result<Option<Outgoing>> {
        let conversion = context.tally.conversion();
        let Some(&target) = conversion.targets.get(self.targets_done) else {
            return Ok(None);
        };
        let tool = Tool::choose(&self.session.tools, conversion.when != When::Latest)?.clone();
        let (arguments, mirrored) = tool.arguments(conversion, target);
        let members = vec![format!(r#""name":"{}","arguments":{{{arguments}}}"#, tool.name())];
        let mut request = self.call(context, Stage::ToolCall, "tools/call", members);
        if self.session.link.revision == STATELESS {
            request = request.header("mcp-name", tool.name());
            request.headers.extend(mirrored);
        }
        context.version = Some(self.session.link.revision);
        self.asked = Asked::Quote { tool, target };
        Ok(Some(request))
    }

    fn call(
        &self,
        context: &mut Context,
        stage: Stage,
        method: &str,
        mut members: Vec<String>,
    ) -> Outgoing {
        let stateless = self.session.link.revision == STATELESS;
        if stateless {
            let key = "io.modelcontextprotocol";
            members.push(format!(
                r#""_meta":{{"{key}/protocolVersion":"{STATELESS}","{key}/clientCapabilities":{{}},"{key}/clientInfo":{CLIENT_INFO}}}"#
            ));
        }
        let request = context.call(stage, context.url.clone(), method, &members.join(","));
        let request = self.session.link.address(request);
        if stateless { request.header("mcp-method", method) } else { request }
    }
}

impl Session {
    fn unopened() -> Self {
        Self { link: Link { revision: STATELESS, id: None }, tools: Vec::new() }
    }
}

impl Link {
    fn address(&self, request: Outgoing) -> Outgoing {
        let request = accepting(request).header("mcp-protocol-version", self.revision);
        match &self.id {
            Some(id) => request.header("mcp-session-id", id),
            None => request,
        }
    }
}

fn accepting(request: Outgoing) -> Outgoing {
    request.header("accept", "application/json, text/event-stream")
}

/// Whether the server has restarted or changed since what we remember of it.
fn has_forgotten_us(reply: &Reply<'_>) -> bool {
    matches!(reply.status, 400 | 404)
        || matches!(reply.code(), Some(METHOD_NOT_FOUND | INVALID_PARAMS | UNSUPPORTED_VERSION))
}

fn read_quote(context: &mut Context, result: &Object<'_>, tool: &Tool, target: Currency) {
    let blocks = result.objects("content");
    let text = blocks.iter().filter_map(|block| block.text("text")).collect::<Vec<_>>().join("\n");
    let words =
        Words { text, data: result.raw("structuredContent").unwrap_or_default().to_owned() };
    if result.is_true("isError") {
        let message = saying(&format!("its tool failed for {target}"), words.prose());
        return context.tally.object(Error::provider(message));
    }
    if !words.is_empty() {
        context.carrier = Some(Carrier::ToolResult);
    }
    context.tally.read(&words, Some(target), tool.reading());
}
