// Runs an installed shim in a small stand-in for its agent: node fake_agent.mjs AGENT SHIM LOG
//
// Each line of input is a step, and gets one line of output: { text, ran, answer, status, logged }.
//   { tool, input, text, ...more }   a call and the tool's output; `more` goes to the shim's hooks
//   { replace: [index, text] }       the agent cuts or clears an earlier result
//   { fire: [event, fields] }        any other event of Claude Code, whose `usage` a step may set
//   { summarise: count }             a summary replaces so many results; `answer` is what is then sent
import { spawn } from 'node:child_process'
import { on as eventsOf } from 'node:events'
import fs from 'node:fs'
import path from 'node:path'
import { createInterface } from 'node:readline'
import { pathToFileURL } from 'node:url'

const [name, shimFile, log] = process.argv.slice(2)
const shim = await import(pathToFileURL(shimFile))
const hooks = [], history = []
let status, logged = []
let usage = { context: {} }

const blocks = text => [{ type: 'text', text }]

const fits = (wanted, value) =>
  wanted instanceof RegExp ? wanted.test(value ?? '') : [value].flat().includes(wanted)

function fire(event, args, core, pass) {
  const fitting = hooks.filter(hook =>
    hook.event === event && Object.entries(hook.matcher).every(([key, value]) => fits(value, args[key])))
  const from = index => async (given = args) =>
    index < fitting.length ? pass(fitting[index].run, given, from(index + 1)) : core(given)
  return from(0)()
}

const on = (event, ...rest) => hooks.push({ event, run: rest.pop(), matcher: rest[0] ?? {} })

async function claude() {
  const unread = new Set()
  const messagesOf = agentId => history.filter(each => each.agentId === agentId).flatMap(each => [
    { content: [{ type: 'tool_use', id: each.id, name: each.tool, input: each.input }] },
    { content: each.text === undefined ? [] : [{ type: 'tool_result', tool_use_id: each.id, content: each.text }] },
  ])
  const $ = {
    plugin: { root: path.dirname(path.dirname(shimFile)) },
    fs: {
      read: async file => fs.readFileSync(file, 'utf8'),
      exists: async file => fs.existsSync(file),
      write: async (file, text) => fs.writeFileSync(file, text),
    },
    clock: {
      now: async () => Date.now(),
      after(ms, act) {
        const timer = setTimeout(act, ms)
        return { cancel: () => clearTimeout(timer) }
      },
    },
    process: {
      async open({ argv, cwd, env }) {
        const child = spawn(argv[0], argv.slice(1), { cwd, env: { ...process.env, ...env } })
        child.on('error', () => {}).stdin.on('error', () => {})
        for (const stream of ['stdout', 'stderr']) {
          child[stream].setEncoding('utf8').on('data', text => child.emit('part', { stream, text }))
        }
        child.on('close', code => child.emit('part', { exit: { code } }))
        return { token: { child, parts: eventsOf(child, 'part') } }
      },
      send: async ({ token, text }) => token.child.stdin.write(text),
      read: async ({ token }) => (await token.parts.next()).value[0],
      close: async ({ token }) => token.child.kill(),
    },
    session: {
      id: async () => path.basename(log, '.jsonl'),
      cwd: async () => process.cwd(),
      info: async () => ({ transcriptPath: log }),
      model: async () => 'claude-opus-4-6',
      usage: async () => usage,
      // As for a workflow's agents.
      messages: async ({ as, agentId }) => (agentId ? { deny: 'no' } : as ? messagesOf(agentId) : []),
    },
    agent: { list: async () => [] },
    tool: { call: async ({ file_path }) => unread.delete(file_path) },
    command: { register: async () => {} },
    ui: { status: text => (status = text), log: text => logged.push(text) },
  }
  const send = (event, args, core = given => given) =>
    fire(event, args, core, (run, given, next) => run($, given, next))
  shim.register(on)
  return {
    send,
    async call(call, { text, isUnread }) {
      const { id, tool, input, agentId } = call
      if (isUnread) unread.add(input.file_path)
      await send('session.append', { door: 'response', agentId, message: messagesOf(agentId).at(-2) })
      const answer = await send('tool.call', { ...input, tool, tool_use_id: id, agentId }, given => {
        call.ran = given
        const refusal = { isError: true, text: '<tool_use_error>File has not been read yet.' }
        return unread.has(given.file_path) ? refusal : { text }
      })
      const content = [{ type: 'tool_result', tool_use_id: id, content: answer.deny ?? answer.text }]
      const row = { door: 'tool-result', agentId, origin: { tool }, message: { content } }
      return (await send('session.append', row)).message.content[0].content
    },
  }
}

async function dsh() {
  const session = {
    id: 'session-1',
    header: { cwd: process.cwd() },
    surface: { nodes: [] },
    deriveMessages: () => history.flatMap(({ id, tool, input, text }) => [
      { content: [{ type: 'tool-call', id, name: tool, arguments: JSON.stringify(input) }] },
      ...(text === undefined ? [] : [{ source: { kind: 'tool', callId: id }, content: blocks(text) }]),
    ]),
  }
  await shim.apply({ on, effect() {}, inject() {}, get() {} })
  return {
    async call({ id, tool, input }, { text, meta }) {
      const exec = { callId: id, name: tool, arguments: input, agent: { session } }
      const gate = await fire('tools/pre-execute', {}, () => ({}), (run, _, next) => run(exec, next))
      const result = { content: blocks(gate.reason ?? text), meta }
      const accept = () => ({ kind: 'accept' })
      const decision = await fire('tools/post-execute', {}, accept, (run, _, next) => run(exec, result, next))
      return (decision.content ?? result.content)[0].text
    },
  }
}

// For pi and OpenCode, which ask a plugin before each request.
let summarisedAt
const hook = (event, ...given) => hooks.find(each => each.event === event).run(...given)
const refusalOf = async act => Promise.try(act).then(() => {}, error => error.message)

async function pi() {
  const messages = () => structuredClone([
    ...(summarisedAt ? [{ role: 'compactionSummary', timestamp: summarisedAt }] : []),
    ...history.flatMap(({ id, tool, input, text, logged }) => [
      { role: 'assistant', content: [{ type: 'toolCall', id, name: tool, arguments: input }] },
      ...(logged ? [{ ...logged, content: blocks(text) }] : []),
    ]),
  ])
  const ctx = {
    cwd: process.cwd(),
    model: { provider: 'anthropic', id: 'claude-opus-4-6' },
    getContextUsage: () => usage,
    ui: { setStatus: (_key, text) => (status = text), notify: text => logged.push(text) },
    sessionManager: {
      getSessionId: () => 'session-1',
      getSessionFile: () => (fs.existsSync(log) ? log : undefined),
      buildSessionProjection: () => ({ messages: messages() }),
    },
  }
  const getSettings = () => ({ compaction: { keepRecentTokens: 500 } })
  shim.default({ on, getSettings, registerCommand: (command, { handler }) => on(command, handler) })
  return {
    send: (event, fields) => hook(event, fields, ctx),
    async request() {
      const sent = messages()
      await hook('context', { messages: sent }, ctx)
      return sent.filter(({ role }) => role === 'toolResult').map(({ content }) => content[0].text)
    },
    async call(call, { text }) {
      const gate = await hook('tool_call', { toolName: call.tool, input: call.input }, ctx)
      const content = blocks(gate?.reason ?? text)
      const message = { role: 'toolResult', toolCallId: call.id, toolName: call.tool, content, timestamp: call.time }
      call.logged = (await hook('message_end', { message }, ctx))?.message ?? message
      return call.logged.content[0].text
    },
  }
}

async function opencode1() {
  const client = { tui: { showToast: async ({ body }) => (status = body.message) } }
  const plugin = await shim.default.server({ directory: process.cwd(), client })
  await plugin.config({ compaction: { preserve_recent_tokens: 500 } })
  const sessionID = 'session-1'
  async function request() {
    const messages = history.filter(call => call.text !== undefined).map(call => {
      const time = { end: call.time, compacted: call.text.startsWith('[Old') ? call.replacedAt : undefined }
      const state = { status: 'completed', input: call.input, output: call.text, metadata: call.metadata, time }
      return { info: { sessionID }, parts: [{ type: 'tool', callID: call.id, tool: call.tool, state }] }
    })
    messages.unshift({ info: { sessionID, summary: Boolean(summarisedAt), time: { created: summarisedAt } }, parts: [] })
    await plugin['experimental.chat.messages.transform']({}, { messages })
    return messages.flatMap(({ parts }) => parts.map(({ state }) => state.output))
  }
  return {
    request,
    send: (event, ...given) => plugin[event](...given),
    async call(call, { text, mcp }) {
      await request()
      const about = { sessionID, callID: call.id, tool: call.tool, args: call.input }
      const refusal = await refusalOf(() => plugin['tool.execute.before'](about, about))
      if (refusal) return refusal
      const result = mcp ? { content: mcp.flatMap(blocks) } : { output: text }
      await plugin['tool.execute.after'](about, result)
      call.metadata = result.metadata
      return result.output ?? result.content.map(block => block.text).join('\n\n')
    },
  }
}

async function opencode2() {
  await shim.default.setup({ location: { directory: process.cwd() }, session: { hook: on }, tool: { hook: on } })
  const sessionID = 'session-1'
  async function request() {
    const done = history.filter(call => call.text !== undefined)
    const quoted = `<conversation-checkpoint>\n${done.map(call => call.text).join('\n')}`
    const messages = summarisedAt ? [{ content: blocks(quoted) }] : done.flatMap(({ id, tool, input, text }) => [
      { content: [{ type: 'tool-call', id, name: tool, input }] },
      { content: [{ type: 'tool-result', id, result: { type: 'text', value: text } }] },
    ])
    await hook('context', { sessionID, messages })
    return messages.map(({ content }) => content[0].text)
  }
  return {
    request,
    send: hook,
    async call({ id, tool, input }, { text, script }) {
      await request()
      const event = { sessionID, id: script ?? id, tool, input }
      const refusal = await refusalOf(() => hook('execute.before', event))
      if (refusal) return refusal
      await hook('execute.after', Object.assign(event, { status: 'completed', result: { content: blocks(text) } }))
      return event.result.content[0].text
    },
  }
}

const agent = await { claude, dsh, pi, opencode1, opencode2 }[name]()
let clock = 0
for await (const line of createInterface({ input: process.stdin })) {
  const step = JSON.parse(line)
  const call = { id: `call-${++clock}`, time: clock, tool: step.tool, input: step.input, agentId: step.agentId }
  let answer
  logged = []
  usage = step.usage ?? usage
  if (step.replace) Object.assign(history[step.replace[0]], { text: step.replace[1], replacedAt: clock })
  if (step.fire) answer = await agent.send(...step.fire)
  if ('summarise' in step) {
    history.splice(0, step.summarise)
    if (step.summarise) summarisedAt = clock
    answer = await agent.request()
  }
  if (step.tool) {
    history.push(call)
    call.text = await agent.call(call, step)
  }
  console.log(JSON.stringify({ text: call.text, ran: call.ran, answer, status, logged }))
}
process.exit()
