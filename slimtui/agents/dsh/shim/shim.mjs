// slimtui's plugin for dsh. It only carries messages; `slimtui off` removes it.
import { COMMAND, callItem, createLink, resultItem, textsOf, withTexts } from './link.mjs'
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

// As dsh works them out. In the web profile each preset has these services for itself.
function limitsOf(ctx, { session, ctx: own = ctx }) {
  const window = session.requestContext?.()?.contextWindow
  const budget = window - (session.requestHeader?.()?.config.maxTokens ?? 0)
  const service = name => own.get(name) ?? ctx.get('agentPresets')?.serviceFor?.({ ctx: own }, name)
  const compaction = service('compaction')?.config ?? {}
  const { thresholdRatio, headroomTokens, retainRatio, retainTokens } = compaction
  const pruner = service('toolResultPruner')?.config
  const spill = runningPlugins(ctx).find(entry => entry.options.id === 'spill-policy')?.fiber.config
  const ceiling = headroomTokens === undefined ? window : budget - headroomTokens
  const whole = number => Math.floor(number) || undefined
  return {
    compactsAt: whole(Math.min(window * thresholdRatio, ceiling)),
    compactionKeeps: whole(retainTokens ?? budget * retainRatio),
    // It counts the blocks' framing too.
    spillBytes: whole(0.99 * (spill?.maxInlineBytes ?? 4 * spill?.maxInlineTokens)),
    prune: pruner && [pruner.thresholdChars, pruner.headChars, pruner.tailChars],
  }
}

function promptTokensOf(session) {
  const seq = session.surface.nodes.findLast(seq => session.eventAt(seq).data.usage)
  const usage = seq === undefined ? {} : session.eventAt(seq).data.usage
  return (usage.inputTokens ?? 0) + (usage.cacheReadTokens ?? 0) + (usage.cacheWriteTokens ?? 0)
}

const runningPlugins = ctx =>
  [...(ctx.get('loader')?.entries() ?? [])].filter(entry => entry.fiber && !entry.disabled)

const about = (ctx, agent) => () => ({
  session: agent.session.id,
  cwd: ctx.get('workingDirectory')?.get(agent.session) ?? agent.session.header.cwd,
  items: agent.session.deriveMessages().flatMap(itemsOf),
  promptTokens: promptTokensOf(agent.session),
  limits: limitsOf(ctx, agent),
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
  const ask = (request, agent) => link.ask(host, request, about(ctx, agent))

  async function check({ agent, name, arguments: given }) {
    return agent?.session ? link.check(host, name, given, about(ctx, agent)) : {}
  }

  async function slim(exec, result, decision) {
    const session = exec.agent?.session
    if (!session || exec.parent || decision.kind !== 'accept' || 'value' in decision) return decision
    const given = {
      call: exec.callId,
      tool: exec.name,
      failed: result.isError === true,
      content: decision.content ?? result.content,
      awaitsSaving: result.meta?.truncated === true && !decision.content,
      plugins: runningPlugins(ctx).map(entry => entry.options.name),
    }
    const content = await link.slim(host, given, about(ctx, exec.agent))
    return content === given.content ? decision : { ...decision, content }
  }

  async function replaceOldResults({ agent, turn = 0 }) {
    const { session } = agent
    const { replacements = [] } = await ask({ kind: 'request', turn, ...measure(ctx, session) }, agent)
    for (const { entry, texts } of replacements) {
      if (session.surface.nodes.includes(entry)) replaceResult(ctx, session, entry, texts)
    }
  }

  // A compaction or prune can take the lines of a reference that it keeps. They are put back.
  const generations = new WeakMap()
  async function afterCompacting(step, next) {
    const decision = await next()
    try {
      const { session } = step.agent
      const generation = session.surface.replaceGeneration
      if (generation !== (generations.get(session) ?? 0)) await replaceOldResults(step)
      generations.set(session, session.surface.replaceGeneration)
    } catch (error) {
      await report(error)
    }
    return decision
  }

  const toolOf = ({ name, description }) => ({
    name,
    description,
    parameters: { type: 'object', properties: {} },
    output: { schema: { type: 'string' }, render: (_, text) => [{ type: 'text', text }] },
    async execute(_arguments, { agent }) {
      const { session } = agent
      const compactions = compactionsOf(ctx, session)
      const { text } = await ask({ kind: 'tool', name, compactions, ...measure(ctx, session) }, agent)
      return text ?? 'This tool is not available now.'
    },
  })

  async function summary({ agent }) {
    const model = agent.session.requestContext?.()?.model
    return { kind: 'success', text: await link.summary(host, { model }, about(ctx, agent)) }
  }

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
      if (link.dropsResults) await replaceOldResults(step).catch(report)
      return next()
    })
    ctx.on('agent/pre-step', afterCompacting, { prepend: true })
    ctx.on('agent/request-error', afterCompacting, { prepend: true })
    ctx.inject(['commands'], ({ commands }) => void commands.register({ ...COMMAND, handler: summary }))
    // A tool that came after the first request would break the provider's cache.
    const { tools = [] } = await link.ask(host, { kind: 'start' })
    for (const tool of tools) ctx.tools.register(toolOf(tool))
  } catch (error) {
    await report(error)
  }
}
