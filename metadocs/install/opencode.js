// Written by `metadocs install` (version 2), which replaces this file. `--remove` deletes it.
import { execFile } from "node:child_process"

const LAUNCHER = "LAUNCHER"
const TIMEOUT_MS = 10_000
const WRITES = ["metadocs_remember", "metadocs_forget"]
const WATCHED = ["bash", "read", "edit", "write", "patch", "apply_patch"]

export const Metadocs = async ({ client, directory }) => {
  const briefs = new Map()
  const stopping = new Map()
  // What `after-tool` said, which nobody waited for. It joins the next result or prompt.
  const notes = new Map()

  const takeNotes = (session) => {
    const taken = notes.get(session) ?? []
    notes.delete(session)
    return taken
  }

  // Resolves to what the hook printed. A hook that fails has printed nothing.
  const hook = (event, session, extra = {}) =>
    new Promise((resolve) => {
      const argv = ["hook", event, "--agent", "opencode"]
      const child = execFile(LAUNCHER, argv, { timeout: TIMEOUT_MS }, (error, printed) =>
        resolve(error ? "" : printed.trim()),
      )
      child.stdin.on("error", () => {})
      child.stdin.end(JSON.stringify({ session_id: session, cwd: directory, ...extra }))
    }).catch(() => "")

  const isSubagent = async (id) => {
    const session = await client.session.get({ path: { id } }).catch(() => undefined)
    return Boolean(session?.data?.parentID)
  }

  const briefFor = (session) => {
    if (!briefs.has(session)) {
      const asked = isSubagent(session).then((is) => hook(is ? "subagent-start" : "session-start", session))
      briefs.set(session, asked)
    }
    return briefs.get(session)
  }

  return {
    "experimental.chat.system.transform": async ({ sessionID }, output) => {
      const brief = sessionID && (await briefFor(sessionID))
      if (brief) output.system.push(brief)
    },

    "chat.message": async ({ sessionID }, { parts }) => {
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic)
      if (!typed.length || (await isSubagent(sessionID))) return
      await briefFor(sessionID)
      const prompt = typed.map((part) => part.text).join("\n")
      await stopping.get(sessionID)
      const advice = await hook("prompt", sessionID, { prompt })
      const text = [...takeNotes(sessionID), advice].filter(Boolean).join("\n\n")
      // Synthetic, so that it is neither shown nor distilled as the person's words.
      const { id, messageID } = parts.at(-1)
      if (text) parts.push({ id: `${id}m`, sessionID, messageID, type: "text", text, synthetic: true })
    },

    "tool.execute.before": async ({ tool, sessionID }) => {
      if (WRITES.includes(tool) && (await isSubagent(sessionID))) {
        throw new Error("A subagent cannot change the memory. Tell the main agent what you found.")
      }
    },

    "tool.execute.after": async ({ tool, sessionID, args }, result) => {
      if (!WATCHED.includes(tool) || typeof result?.output !== "string") return
      const { command, filePath, patchText } = args ?? {}
      const sent = { tool_name: tool, tool_input: { command, filePath, patchText } }
      if (tool === "bash") sent.tool_response = result.output
      hook("after-tool", sessionID, sent).then((text) => {
        if (text) notes.set(sessionID, [...takeNotes(sessionID), text])
      })
      result.output = [result.output, ...takeNotes(sessionID)].join("\n\n")
    },

    event: async ({ event }) => {
      const session = event.properties?.sessionID
      if (event.type === "session.compacted") await hook("compact", session)
      if (event.type === "session.idle" && briefs.has(session) && !(await isSubagent(session))) {
        stopping.set(session, hook("stop", session))
      }
    },
  }
}
