// Gives slimtui's compactAt to the presets of dsh's web app, each of which has a compaction service
// that no row can reach. `slimtui off` removes it.
export const name = 'slimtui-compaction'

export function apply(ctx, { thresholdRatio, retainTokens } = {}) {
  if (!(thresholdRatio > 0 && retainTokens >= 0)) return
  const originals = new Map()
  function adjust(agent) {
    const service = ctx.get('agentPresets')?.serviceFor?.(agent, 'compaction')
    const config = service?.config
    if (!config?.thresholdRatio || config.thresholdRatio === thresholdRatio) return
    originals.set(service, config)
    service.config = { ...config, retainRatio: undefined, thresholdRatio, retainTokens }
  }
  ctx.effect(() => () => originals.forEach((config, service) => (service.config = config)))
  const beforeStep = ({ agent }, next) => {
    try {
      adjust(agent)
    } catch {}
    return next()
  }
  ctx.on('agent/pre-step', beforeStep, { prepend: true })
}
