// slimtui's plugin for dsh. It only carries messages; `slimtui off` removes it.
import { callItem, createLink, resultItem, textsOf, withTexts } from './link.mjs'
import { host } from './node_host.mjs'

export const name = 'slimtui'
export const inject = ['tools']

// Before 0.2, a result's blocks stand inside a wrapper.
const bodyOf = message => message.content.find(block => block.type === 'tool-result') ?? message

function itemsOf(message) {
  if (message.source?.kind === 'tool') {
    const { content, isError } = bodyOf(message)
    return [resultItem(message.source.callId, isError, textsOf(content))]
  }
  const calls = message.content.filter(block => block.type === 'tool-call')
  return calls.map(call => callItem(call.id, call.name, call.arguments))
}

const about = (ctx, session) => () => ({
  session: session.id,
  cwd: ctx.get('workingDirectory')?.get(session) ?? session.header.cwd,
  items: session.deriveMessages().flatMap(itemsOf),
})

function measure(ctx, session) {
  const { totalTokens, surfaceTokens, nodes } = ctx.get('tokenMeter').measure(session)
  const entries = nodes.map(({ seq, tokens }) => {
    const { type, data } = session.eventAt(seq)
    const call = type === 'tool/result' ? data.message?.source?.callId : undefined
    return { id: seq, tokens, kind: type, turn: data.turn, call }
  })
  return { totalTokens, messageTokens: surfaceTokens, entries }
}

// Each is announced with the tokens that go, and then a message takes their place.
function compactionsOf(ctx, session) {
  const compactions = []
  let removed
  for (const { data, surfaceOp } of session.snapshotEvents()) {
    removed = data?.shadowedTokenCount ?? removed
    if (surfaceOp?.op === 'replace' && removed !== undefined) {
      compactions.push(removed - ctx.get('tokenMeter').estimateMessage(data.message ?? data))
      removed = undefined
    }
  }
  return compactions
}

function replaceResult(ctx, session, seq, texts) {
  const { data } = session.eventAt(seq)
  const body = bodyOf(data.message)
  const replaced = { ...body, content: withTexts(body.content, texts) }
  const message = body === data.message ? replaced : { ...data.message, content: [replaced] }
  const range = session.header.version < 3 ? { start: seq, end: seq } : { startSeq: seq, endSeq: seq }
  session.append('compaction/prune', {
    shadowedRange: { start: seq, end: seq },
    shadowedSeqs: [seq],
    shadowedTokenCount: ctx.get('tokenMeter').estimateMessage(data.message),
  })
  const placing = { surfaceOp: { op: 'replace', ...range }, sourceEventSeqs: [seq] }
  session.append('tool/result', { ...data, message }, placing)
}

export async function apply(ctx) {
  const link = createLink()
  const ask = (request, session) => link.ask(host, request, about(ctx, session))

  async function check({ agent, name, arguments: given }) {
    return agent?.session ? link.check(host, name, given, about(ctx, agent.session)) : {}
  }

  async function slim(exec, result, decision) {
    const session = exec.agent?.session
    if (!session || exec.parent || decision.kind !== 'accept' || 'value' in decision) return decision
    const entries = [...(ctx.get('loader')?.entries() ?? [])]
    const given = {
      call: exec.callId,
      tool: exec.name,
      failed: result.isError === true,
      content: decision.content ?? result.content,
      awaitsSaving: result.meta?.truncated === true && !decision.content,
      plugins: entries.filter(entry => entry.fiber && !entry.disabled).map(e => e.options.name),
    }
    const content = await link.slim(host, given, about(ctx, session))
    return content === given.content ? decision : { ...decision, content }
  }

  async function dropOldResults({ agent: { session }, turn }) {
    const { replacements = [] } = await ask({ kind: 'request', turn, ...measure(ctx, session) }, session)
    for (const { entry, texts } of replacements) {
      if (session.surface.nodes.includes(entry)) replaceResult(ctx, session, entry, texts)
    }
  }

  const toolOf = ({ name, description }) => ({
    name,
    description,
    parameters: { type: 'object', properties: {} },
    output: { schema: { type: 'string' }, render: (_, text) => [{ type: 'text', text }] },
    async execute(_arguments, { agent: { session } }) {
      const compactions = compactionsOf(ctx, session)
      const { text } = await ask({ kind: 'tool', name, compactions, ...measure(ctx, session) }, session)
      return text ?? 'This tool is not available now.'
    },
  })

  const report = error => link.report(host, error)
  try {
    ctx.effect(() => () => link.close(host))
    ctx.on('tools/pre-execute', async (exec, next) => {
      const { refusal } = await check(exec).catch(error => report(error).then(() => ({})))
      return refusal ? { kind: 'deny', reason: refusal } : next()
    })
    ctx.on('tools/post-execute', async (exec, result, next) => {
      const decision = await next()
      return slim(exec, result, decision).catch(error => report(error).then(() => decision))
    })
    ctx.on('agent/pre-step', async (step, next) => {
      if (link.dropsResults) await dropOldResults(step).catch(report)
      return next()
    })
    // A tool that came after the first request would break the provider's cache.
    const { tools = [] } = await link.ask(host, { kind: 'start' })
    for (const tool of tools) ctx.tools.register(toolOf(tool))
  } catch (error) {
    await report(error)
  }
}
