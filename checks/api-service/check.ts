import { clusterSeenBy, defineCheck, PART, type Draft } from '#controller/doctor/check.ts'
import { listSome } from '#lib/words.ts'
import type { Facts } from '#protocol/health.ts'
import { ageText } from '../shared/age.ts'
import { KUBELET_SERVER } from '../shared/cluster/parts.ts'
import { DISCOVERY_FAILED } from '../shared/errors.ts'

type ApiService = Facts['apiServices'][number]

/** How long its pods may take to pull their image and become ready, and a controller to create them. */
const [STARTING_MS, CREATING_MS] = [180_000, 10_000]

export default defineCheck({
  id: 'api-service',
  finds: 'an APIService that is unavailable, why that is, and the namespaces that it holds in Terminating',
  after: ['control-plane-health', 'certificate-request'],
  explains: [{ ...DISCOVERY_FAILED, rank: 1, cause: 'the server behind an APIService is gone or does not answer' }],
  needs: ['apiServices'],
  uses: ['cluster', 'terminating'],
  evaluate(node, facts) {
    if (!clusterSeenBy(node, facts)) return []
    return (node.apiServices ?? []).map((each): Draft => {
      const { name, groupVersion, message, since, pods } = each
      const { why, remedy, patience, ...causes } = diagnosisOf(each)
      const age = Math.max(node.now - since, 0)
      const held = (node.terminating ?? []).filter(({ discovery }) => discovery?.includes(groupVersion))
      const evidence = [
        `it has been unavailable for ${ageText(age)}: ${message}`,
        ...pods.map((pod) => `the pod ${pod.name} is ${pod.state}`),
        ...(held.length > 0
          ? [`it holds these namespaces in Terminating: ${listSome(held.map((one) => one.name))}`]
          : []),
      ]
      if (age < patience)
        return { subject: name, severity: 'note', message: `The APIService ${name} may still be starting`, evidence }
      return {
        subject: name,
        severity: 'error',
        message: `The APIService ${name} is unavailable: ${why}`,
        evidence,
        symptoms: ['no namespace can finish being deleted', '"unable to retrieve the complete list of server APIs"'],
        advice: `${remedy} If it was removed for good, save the APIService and run \`kubectl delete apiservice ${name}\`. Namespaces then finish by themselves. Do not strip their finalizers, which leaves their objects behind in etcd.`,
        ...causes,
      }
    })
  },
})

function diagnosisOf({ reason, service, pods, groupVersion }: ApiService) {
  if (reason === 'ServiceNotFound')
    return { why: `its Service ${service} is gone`, remedy: 'Install its application again.', patience: 0 }
  if (reason === 'ServicePortError')
    return { why: `its Service ${service} lacks the port`, remedy: 'Correct the port in either.', patience: 0 }
  if (reason === 'FailedDiscoveryCheck') {
    return {
      why: 'its server does not answer as it should',
      remedy: "Look at the way from the control planes to its pods, at its certificate, and at the pods' logs.",
      patience: STARTING_MS,
      follows: [PART.webhooks, 'kube-proxy'],
      followsAnywhere: ['cni'],
    }
  }
  if (pods.length === 0) {
    const remedy = 'Scale its application up, or install it again.'
    return { why: 'it has no pod', remedy, patience: CREATING_MS, followsAnywhere: ['kube-controller-manager'] }
  }
  const isMetrics = groupVersion.startsWith('metrics.k8s.io/')
  const usual = " metrics-server stays unready while it cannot verify the kubelets' serving certificates."
  return {
    why: 'none of its pods is ready',
    remedy: `Read the pods' events and logs.${isMetrics ? usual : ''}`,
    patience: STARTING_MS,
    followsAnywhere: [PART.pods, PART.readiness, 'cni', ...(isMetrics ? [KUBELET_SERVER] : [])],
  }
}
