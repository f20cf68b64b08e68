import type { Change, Planner } from '#agent/api/plan.ts'
import { readWebhookConfigurations, type AdmissionWebhook } from '#agent/kubeadm/webhooks.ts'
import { failure } from '#lib/errors.ts'
import type * as specs from './spec.ts'

export const bypassWebhook: Planner<typeof specs.bypassWebhook> = async ({ name }, host) => {
  const all = await readWebhookConfigurations(host.api())
  const isNamed = all.some(({ metadata }) => metadata.name === name)
  const chosen = all.flatMap(({ metadata, path, webhooks = [] }) => {
    const hooks = webhooks.filter((hook) => (isNamed ? metadata.name : hook.name) === name)
    return hooks.length > 0 ? { path, webhooks, strict: hooks.filter((hook) => hook.failurePolicy !== 'Ignore') } : []
  })
  if (chosen.length === 0) {
    throw failure(
      `The cluster has no admission webhook named ${name}`,
      `Its configurations are: ${[...new Set(all.map(({ metadata }) => metadata.name))].join(', ') || 'none'}.`,
    )
  }
  const changes = chosen.flatMap(({ path, webhooks, strict }): Change[] => {
    const edits = strict.map((hook) => {
      return { at: ['webhooks', webhooks.indexOf(hook), 'failurePolicy'], from: hook.failurePolicy, to: 'Ignore' }
    })
    const why = `unchecked then: ${strict.map(guarded).join('; ')}`
    return edits.length > 0 ? [{ kind: 'api-patch', path, edits, why }] : []
  })
  const warnings = chosen
    .flatMap(({ strict }) => strict)
    .map((hook) => `While ${hook.name} cannot be called, these pass unchecked: ${guarded(hook)}.`)
  return { changes, warnings }
}

function guarded({ rules = [] }: AdmissionWebhook): string {
  return rules
    .map(({ operations = [], resources = [] }) => `${operations.join(', ')} of ${resources.join(', ')}`)
    .join('; ')
}
