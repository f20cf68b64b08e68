import { defineCheck, PART, plainWord, type Draft } from '#controller/doctor/check.ts'
import { groupBy, unique } from '#lib/data.ts'
import type { Facts } from '#protocol/health.ts'
import { WEBHOOK_FAILED } from '../shared/errors.ts'

export default defineCheck({
  id: 'webhook',
  finds:
    'an admission webhook that the API server cannot call, and why: no Service or endpoints, the proxy, no answer, a certificate for other names, or the wrong CA bundle',
  after: ['control-plane-health'],
  explains: [{ ...WEBHOOK_FAILED, rank: 1, cause: 'the webhook has no pod, or a certificate that does not fit' }],
  repairs: { 'bypass-webhook': 'manual' },
  needs: ['webhooks'],
  evaluate({ webhooks = [] }) {
    const broken = webhooks.filter(({ fault }) => fault)
    return groupBy(broken, (hook) => `${hook.configuration} ${diagnosisOf(hook).why}`).map((hooks): Draft => {
      const { configuration, fault } = hooks[0]!
      const { why, advice } = diagnosisOf(hooks[0]!)
      const draft = {
        subject: `${configuration} ${why}`,
        evidence: unique(hooks.map(({ name, where, detail }) => `${name} at ${where}${detail ? `: ${detail}` : ''}`)),
        follows: fault === 'proxy' ? [PART.webhooks] : [],
      }
      const message = `The webhook ${configuration} cannot be called: ${why}`
      if (hooks.every(({ ignored }) => ignored)) {
        const symptoms = ['its failurePolicy is Ignore, so what it guards passes unchecked']
        return { ...draft, severity: 'note', message, symptoms, advice }
      }
      return {
        ...draft,
        severity: 'error',
        message,
        symptoms: ['"failed calling webhook" for whatever it guards'],
        advice: `${advice} Until then, this command lets what it guards pass unchecked.`,
        repair: { playbook: 'bypass-webhook', vars: { webhook: plainWord(configuration) } },
      }
    })
  },
})

function diagnosisOf({ fault, detail = '' }: Facts['webhooks'][number]): { why: string; advice: string } {
  const reissue = 'Have its certificate issued again.'
  switch (fault) {
    case 'no-service':
      return { why: 'its Service is gone', advice: 'Install its application again, or finish removing it.' }
    case 'no-endpoints':
      return { why: 'its Service has no ready pod', advice: 'Bring its pods back.' }
    case 'proxy':
      return { why: 'the call goes to the proxy', advice: "Add .svc to the API server's no_proxy." }
    case 'no-bundle':
      return { why: 'it has no CA bundle', advice: 'Run again what fills in its caBundle.' }
    case 'tls':
      if (/altnames/i.test(detail)) return { why: 'its certificate is for other names', advice: reissue }
      if (/expired|not yet/i.test(detail)) return { why: 'its certificate is out of date', advice: reissue }
      return { why: 'its CA bundle did not issue its certificate', advice: 'Put the right CA into its caBundle.' }
    default:
      return { why: 'it does not answer', advice: 'Look at kube-proxy and the pod network on this control plane.' }
  }
}
