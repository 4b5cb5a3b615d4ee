// slimtui's extension for pi. It only carries messages; `slimtui off` removes it.
import { callItem, createLink, resultItem, textsOf } from './link.mjs'
import { host as node } from './node_host.mjs'

const USUAL_RESERVE = 16_384
// Such a reply is not sent again.
const isCutOff = ({ stopReason }) => stopReason === 'error' || stopReason === 'aborted'
const isReply = message => message.role === 'assistant' && !isCutOff(message)

function itemsOf(message) {
  if (message.role === 'toolResult') {
    return [resultItem(message.toolCallId, message.isError, textsOf(message.content))]
  }
  const calls = isReply(message) ? message.content.filter(block => block.type === 'toolCall') : []
  return calls.map(call => callItem(call.id, call.name, call.arguments))
}

export default function (pi) {
  const link = createLink()
  const hostOf = ctx => ({ ...node, showStatus: text => ctx.ui.setStatus('slimtui', text) })
  const modelOf = ({ model }) => (model ? `${model.provider}/${model.id}` : '')

  const about = ctx => () => {
    const { messages } = ctx.sessionManager.buildSessionProjection()
    const usage = messages.findLast(isReply)?.usage
    const { compaction } = pi.getSettings?.() ?? {}
    const { reserveTokens = USUAL_RESERVE, keepRecentTokens } = {
      ...compaction,
      ...compaction?.modelOverrides?.[modelOf(ctx)],
    }
    return {
      session: ctx.sessionManager.getSessionId(),
      log: ctx.sessionManager.getSessionFile(),
      cwd: ctx.cwd,
      items: messages.flatMap(itemsOf),
      promptTokens: usage && usage.input + usage.cacheRead + usage.cacheWrite,
      limits: {
        compactsAt: ctx.model?.contextWindow && ctx.model.contextWindow - reserveTokens,
        compactionKeeps: keepRecentTokens,
      },
    }
  }

  // An error in a handler would be shown to the user, or would block the call.
  const handle = (name, act) =>
    pi.on(name, async (event, ctx) => {
      try {
        return await act(event, ctx)
      } catch (error) {
        await link.report(node, error)
      }
    })

  handle('session_start', () => void link.ask(node, { kind: 'start' }))
  handle('session_shutdown', () => link.close(node))

  handle('tool_call', async ({ toolName, input }, ctx) => {
    const { refusal } = await link.check(hostOf(ctx), toolName, input, about(ctx))
    return refusal ? { block: true, reason: refusal } : undefined
  })

  // Unlike `tool_result`, it never fires for a call whose text a script consumes.
  handle('message_end', async ({ message }, ctx) => {
    if (message.role !== 'toolResult') return
    const { toolCallId: call, toolName: tool, isError, content } = message
    const served = await link.slim(hostOf(ctx), { call, tool, failed: isError === true, content }, about(ctx))
    return served === content ? undefined : { message: { ...message, content: served } }
  })

  pi.registerCommand('slimtui', {
    description: 'What slimtui has saved, and what the next request costs',
    async handler(_arguments, ctx) {
      const usage = { model: modelOf(ctx), contextTokens: ctx.getContextUsage()?.tokens ?? 0 }
      ctx.ui.notify(await link.summary(hostOf(ctx), usage, about(ctx)), 'info')
    },
  })
}
