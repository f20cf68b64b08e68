import type { Destination, ProxyUse } from '../../../protocol/health.ts'
import { groupBy, listSome } from '../../report/text.ts'
import { PART, unique, type Check, type Draft } from '../check.ts'

const DESTINATIONS: Record<Destination, { name: string; symptom: string }> = {
  kubelets: { name: 'kubelets', symptom: '`kubectl logs` and `exec` fail, as with "proxyconnect tcp"' },
  webhooks: { name: 'webhooks', symptom: '"failed calling webhook"' },
  services: { name: 'Services', symptom: 'aggregated APIs, such as metrics, are unavailable' },
  etcd: { name: 'etcd', symptom: 'the API server cannot reach etcd' },
  api: { name: 'the API', symptom: 'what reaches the API through it stalls, and without kube-proxy so do Services' },
}

export const proxyEnv: Check = {
  finds:
    "a proxy in static pods or kube-proxy, whether it answers, and which of the cluster's own destinations go through it by Go's rules",
  repairs: ['purge-proxy-env'],
  needs: ['proxies', 'cluster'],
  judge: ({ proxies = [] }) => groupBy(proxies, ({ proxy }) => proxy).map(judgeProxy),
}

function judgeProxy(uses: ProxyUse[]): Draft {
  const { proxy, answers } = uses[0]!
  const kinds = unique(uses.flatMap(({ proxied }) => proxied.map(({ what }) => what)))
  const draft = {
    subject: proxy,
    evidence: [
      ...groupBy(uses, ({ variables }) => variables.join()).map(
        (same) => `${same[0]!.variables.join(', ')} in ${same.map(({ component }) => component).join(', ')}`,
      ),
      ...uses.flatMap(routesOf),
    ],
    advice: uses.some(({ hasPassword }) => hasPassword)
      ? "Anyone who may read pods in kube-system can read the proxy's password. Change it."
      : undefined,
  }
  const purge = { playbook: 'purge-proxy-env' }
  if (kinds.length === 0) {
    return answers === false
      ? { ...draft, severity: 'warning', message: `The control plane's proxy ${proxy} does not answer`, repair: purge }
      : { ...draft, severity: 'note', message: `The control plane has the proxy ${proxy}, and the cluster is exempt` }
  }
  const stalled = uses.filter(({ proxied }) => proxied.some(({ what }) => what === 'api' || what === 'etcd'))
  return {
    ...draft,
    severity: 'error',
    message: `The cluster's own traffic goes to the proxy ${proxy}${answers === false ? ', which does not answer' : ''}`,
    symptoms: kinds.map((what) => DESTINATIONS[what].symptom),
    // A proxy that works may be needed for the world outside.
    repair: answers ? { ...purge, vars: { proxy_mode: 'repair' } } : purge,
    breaks: [...stalled.map(({ component }) => component), ...(kinds.includes('webhooks') ? [PART.webhooks] : [])],
  }
}

function routesOf({ component, proxied }: ProxyUse): string[] {
  return groupBy(proxied, ({ what }) => what).map(
    (same) =>
      `${component} uses it for ${DESTINATIONS[same[0]!.what].name}: ${listSome(
        same.map(({ where }) => where),
        4,
      )}`,
  )
}
