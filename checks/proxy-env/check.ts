import { defineCheck, PART, type Draft } from '#controller/doctor/check.ts'
import { groupBy, unique } from '#lib/data.ts'
import { listSome } from '#lib/words.ts'
import type { Facts } from '#protocol/health.ts'
import { KUBELET_UNREACHABLE, LEASE_LOST, SERVICE_TIMEOUT, WEBHOOK_FAILED } from '../shared/errors.ts'

type ProxyUse = Facts['proxies'][number]

const DESTINATIONS = {
  kubelets: { name: 'kubelets', symptom: '`kubectl logs` and `exec` fail, as with "proxyconnect tcp"' },
  webhooks: { name: 'webhooks', symptom: '"failed calling webhook"' },
  services: { name: 'Services', symptom: 'aggregated APIs, such as metrics, are unavailable' },
  etcd: { name: 'etcd', symptom: 'the API server cannot reach etcd' },
  api: { name: 'the API', symptom: 'what reaches the API through it stalls, and without kube-proxy so do Services' },
}

export default defineCheck({
  id: 'proxy-env',
  finds:
    "a proxy in static pods or kube-proxy, whether it answers, and which of the cluster's own destinations go through it by Go's rules",
  after: ['cert-san'],
  explains: [
    {
      sample: 'proxyconnect tcp: dial tcp 192.0.2.1:3128: connect: connection refused',
      pattern: /proxyconnect|:10250\/.*(?:Forbidden|Service Unavailable|Bad Gateway)/i,
      cause: '`kubeadm init` copied a proxy from its shell into the control plane',
    },
    { ...SERVICE_TIMEOUT, rank: 1, cause: 'kube-proxy reaches the API through a proxy, so it has set up no Service' },
    { ...WEBHOOK_FAILED, rank: 2, cause: 'the API server calls `*.svc` through a proxy' },
    { ...KUBELET_UNREACHABLE, rank: 3, cause: 'the API server reaches kubelets through a proxy' },
    { ...LEASE_LOST, rank: 3, cause: 'the component reaches the API through a proxy' },
  ],
  repairs: { 'purge-proxy-env': { fixOrder: 40 } },
  needs: ['proxies', 'cluster'],
  evaluate: ({ proxies = [] }) => groupBy(proxies, ({ proxy }) => proxy).map(evaluateProxy),
})

function evaluateProxy(uses: ProxyUse[]): Draft {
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
    repair: answers ? { ...purge, vars: { proxy_mode: 'update' } } : purge,
    breaks: [...stalled.map(({ component }) => component), ...(kinds.includes('webhooks') ? [PART.webhooks] : [])],
  }
}

function routesOf({ component, proxied }: ProxyUse): string[] {
  return groupBy(proxied, ({ what }) => what).map((same) => {
    const places = same.map(({ where }) => where)
    return `${component} uses it for ${DESTINATIONS[same[0]!.what].name}: ${listSome(places, 4)}`
  })
}
