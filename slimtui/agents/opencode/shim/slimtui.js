// slimtui's plugin for OpenCode 1 and 2. It only carries messages; `slimtui off` removes it.
import { callItem, createLink, resultItem, textsOf } from '../slimtui/link.mjs'
import { host } from '../slimtui/node_host.mjs'

const SESSIONS = 16
const RESERVE = 32_000
const CLEARED = '[Old tool result content cleared]'

// `describe` tells a session's latest request in the link's terms.
function connect(cwd, describe) {
  const link = createLink()
  const requests = new Map()
  // A hook that throws turns the result into an error.
  const guard = act => async (...given) => {
    try {
      return await act(...given)
    } catch (error) {
      await link.report(host, error)
    }
  }
  // The latest request lacks the call itself, and the results of parallel calls.
  const about = (session, ...calls) => async () => {
    const { items, ...rest } = await describe(requests.get(session) ?? { messages: [] })
    return { session, cwd, ...rest, items: [...items, ...calls] }
  }
  const refusalOf = guard(async (session, tool, input) => {
    return (await link.check(host, tool, input, about(session))).refusal
  })
  link.ask(host, { kind: 'start' })
  return {
    guard,
    close: () => link.close(host),
    remember(session, facts) {
      const known = { messages: [], ...requests.get(session), ...facts }
      requests.delete(session)
      requests.set(session, known)
      if (requests.size > SESSIONS) requests.delete(requests.keys().next().value)
    },
    // Throwing is the only way to refuse a call.
    async check(...call) {
      const refusal = await refusalOf(...call)
      if (refusal) throw new Error(refusal)
    },
    slim: (session, call, tool, input, content) =>
      link.slim(host, { call, tool, content }, about(session, callItem(call, tool, input))),
  }
}

function itemsOfPart({ type, callID, tool, state }) {
  if (type !== 'tool' || !['completed', 'error'].includes(state.status)) return []
  const text = state.time?.compacted ? CLEARED : (state.output ?? state.error)
  return [callItem(callID, tool, state.input), resultItem(callID, state.status === 'error', textsOf(text))]
}

async function version1({ directory }) {
  let compaction = {}
  const { guard, remember, check, slim, close } = connect(directory, ({ messages, limit }) => {
    const sent = messages.filter(({ info }) => !info.error || info.error.name === 'MessageAbortedError')
    const tokens = sent.findLast(({ info }) => info.tokens?.input)?.info.tokens
    const { reserved = 20_000, preserve_recent_tokens: compactionKeeps, prune } = compaction
    return {
      items: sent.flatMap(({ parts }) => parts.flatMap(itemsOfPart)),
      promptTokens: tokens && tokens.input + tokens.cache.read + tokens.cache.write,
      limits: {
        compactsAt: limit?.input ? limit.input - reserved : limit?.context ? limit.context - RESERVE : undefined,
        compactionKeeps,
        // Any old result may then be cleared.
        prune: prune === true ? [0, 0, 0] : undefined,
      },
    }
  })
  return {
    dispose: guard(close),
    config: guard(config => void (compaction = config.compaction ?? {})),
    'chat.params': guard(({ sessionID, agent, model }) => {
      if (agent !== 'title') remember(sessionID, { limit: model.limit })
    }),
    'experimental.chat.messages.transform': guard((_, { messages }) => {
      remember(messages[0]?.info.sessionID, { messages })
    }),
    'tool.execute.before': (call, given) => check(call?.sessionID, call?.tool, given?.args),
    'tool.execute.after': guard(async ({ sessionID, callID, tool, args }, result) => {
      // An MCP tool gives blocks. Several are joined later, and could not be predicted.
      const key = typeof result?.output === 'string' ? 'output' : 'content'
      if (textsOf(result?.[key]).length !== 1) return
      result[key] = await slim(sessionID, callID, tool, args, result[key])
    }),
  }
}

function itemsOfBlock({ type, id, name, input, result }) {
  if (type === 'tool-call') return [callItem(id, name, input)]
  if (type !== 'tool-result') return []
  const isText = result.type === 'text' || result.type === 'content'
  return [resultItem(id, result.type === 'error', isText ? textsOf(result.value) : [])]
}

async function version2(ctx) {
  // Version 1 calls this too, with none of these hooks.
  if (!ctx.session?.hook) return
  const limits = new Map()
  async function limitOf({ providerID, id }) {
    const key = `${providerID}/${id}`
    if (!limits.has(key)) {
      const listed = await ctx.model.list()
      limits.set(key, (listed.data ?? listed).find(one => one.providerID === providerID && one.id === id)?.limit)
    }
    return limits.get(key)
  }
  const { guard, remember, check, slim, close } = connect(ctx.location.directory, async ({ messages, model }) => {
    const limit = model && (await limitOf(model).catch(() => undefined))
    const most = Math.min(limit?.input || Infinity, limit?.context || Infinity)
    return {
      items: messages.flatMap(({ content }) => (Array.isArray(content) ? content.flatMap(itemsOfBlock) : [])),
      // A plugin is told neither the usage nor the reserve, so both err towards a compaction.
      promptTokens: Math.ceil(Buffer.byteLength(JSON.stringify(messages)) / 3),
      limits: most < Infinity ? { compactsAt: Math.floor(Math.min(0.85 * most, most - RESERVE)) } : {},
    }
  })
  // The calls that a script makes have its id, and their text goes to the script.
  const scripts = new Set()
  await ctx.session.hook('context', guard(({ sessionID, messages, model }) => remember(sessionID, { messages, model })))
  await ctx.tool.hook('execute.before', ({ sessionID, id, tool, input }) => {
    if (tool === 'execute') scripts.add(id)
    return check(sessionID, tool, input)
  })
  await ctx.tool.hook('execute.after', guard(async event => {
    const { sessionID, id, tool, input, result } = event
    if (tool === 'execute') scripts.delete(id)
    if (scripts.has(id) || event.status !== 'completed' || !result?.content) return
    const content = await slim(sessionID, id, tool, input, result.content)
    if (content !== result.content) event.result = { ...result, content }
  }))
  return close
}

export default { id: 'slimtui', server: version1, setup: version2 }
