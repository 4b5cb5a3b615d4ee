// slimtui's plugin for OpenCode 1 and 2. It only carries messages; `slimtui off` removes it.
import { callItem, createLink, resultItem, textsOf, withTexts } from '../slimtui/link.mjs'
import { host as node } from '../slimtui/node_host.mjs'
import { keepOriginal, restorer, withoutReferences } from '../slimtui/restoring.mjs'

const SESSIONS = 16
const KEPT_TOKENS = 15_000
const CLEARED = '[Old tool result content cleared]'

// `itemsOf` tells one message in the link's terms.
function connect(host, cwd, itemsOf) {
  const link = createLink()
  // The messages of each session's latest request, least recently used first.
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
  const about = (session, ...calls) => () => ({
    session,
    cwd,
    items: [...(requests.get(session) ?? []).flatMap(itemsOf), ...calls],
  })
  const refusalOf = guard(async (session, tool, input) => {
    return (await link.check(host, tool, input, about(session))).refusal
  })
  link.ask(host, { kind: 'start' })
  return {
    guard,
    close: () => link.close(host),
    remember(session, messages) {
      requests.delete(session)
      requests.set(session, [...messages])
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

function itemsOfVersion1({ info, parts }) {
  if (info.error && info.error.name !== 'MessageAbortedError') return []
  return parts.flatMap(({ type, callID, tool, state }) => {
    if (type !== 'tool' || !['completed', 'error'].includes(state.status)) return []
    const text = state.time?.compacted ? CLEARED : (state.output ?? state.error)
    return [callItem(callID, tool, state.input), resultItem(callID, state.status === 'error', textsOf(text))]
  })
}

// Restores the results that have outlived a summary, or the clearing of older ones.
function putLinesBack(messages, keptTokens) {
  const summarised = messages.findLast(({ info }) => info.summary === true && !info.error)?.info.time.created ?? 0
  const parts = messages.flatMap(message => message.parts)
  const cleared = parts.reduce((latest, { state }) => Math.max(latest, state?.time?.compacted ?? 0), 0)
  const restore = restorer(cleared > summarised ? Infinity : keptTokens)
  const restored = part => {
    const { state } = part
    const isKept = state?.metadata?.slimtuiOriginal && !state.time.compacted && state.time.end <= Math.max(summarised, cleared)
    return isKept ? { ...part, state: { ...state, output: restore(state.output, state.metadata) } } : part
  }
  for (let index = messages.length - 1; index >= 0; index--) {
    messages[index] = { ...messages[index], parts: messages[index].parts.toReversed().map(restored).reverse() }
  }
}

async function version1({ directory, client }) {
  const toast = message => client.tui.showToast({ body: { message, variant: 'warning' } }).catch(() => {})
  const host = { ...node, showStatus: text => text && toast(text) }
  const { guard, remember, check, slim, close } = connect(host, directory, itemsOfVersion1)
  let keptTokens
  return {
    dispose: guard(close),
    config: guard(config => void (keptTokens = config.compaction?.preserve_recent_tokens)),
    'experimental.chat.messages.transform': guard((_, { messages }) => {
      remember(messages[0]?.info.sessionID, messages)
      putLinesBack(messages, keptTokens ?? KEPT_TOKENS)
    }),
    'tool.execute.before': (call, given) => check(call?.sessionID, call?.tool, given?.args),
    'tool.execute.after': guard(async ({ sessionID, callID, tool, args }, result) => {
      // An MCP tool gives blocks, whose texts OpenCode goes on to join.
      const blocks = typeof result?.output === 'string' ? undefined : (result?.content ?? [])
      const textOf = block => (block.type === 'text' ? block.text : block.resource?.text || undefined)
      const text = blocks ? blocks.flatMap(block => textOf(block) ?? []).join('\n\n') : result.output
      const served = await slim(sessionID, callID, tool, args, text)
      if (served === text) return
      result.metadata = { ...result.metadata, ...keepOriginal(text, served) }
      if (blocks) result.content = [{ type: 'text', text: served }, ...blocks.filter(block => textOf(block) === undefined)]
      else result.output = served
    }),
  }
}

function itemsOfVersion2({ content }) {
  return (Array.isArray(content) ? content : []).flatMap(({ type, id, name, input, result }) => {
    if (type === 'tool-call') return [callItem(id, name, input)]
    if (type !== 'tool-result') return []
    const isText = result.type === 'text' || result.type === 'content'
    return [resultItem(id, result.type === 'error', isText ? textsOf(result.value) : [])]
  })
}

// A summary quotes the start of each recent result, and nothing that those referred to.
function mendSummary({ messages }) {
  const [first] = messages
  const texts = textsOf(first?.content)
  if (!texts[0]?.startsWith('<conversation-checkpoint>')) return
  messages[0] = { ...first, content: withTexts(first.content, texts.map(withoutReferences)) }
}

async function version2(ctx) {
  // Version 1 calls this too, with none of these hooks.
  if (!ctx.session?.hook) return
  const { guard, remember, check, slim, close } = connect(node, ctx.location.directory, itemsOfVersion2)
  // The calls that a script makes have its id, and their text goes to the script.
  const scripts = new Set()
  await ctx.session.hook('context', guard(request => {
    remember(request.sessionID, request.messages)
    mendSummary(request)
  }))
  // The next summary's request must start as the others did, or it would miss the cache.
  await ctx.session.hook('compaction', guard(mendSummary))
  await ctx.tool.hook('execute.before', event => {
    if (event?.tool === 'execute') scripts.add(event.id)
    return check(event?.sessionID, event?.tool, event?.input)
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
