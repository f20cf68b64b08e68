import { defineCheck } from '#controller/doctor/check.ts'
import { groupBy } from '#lib/data.ts'
import type { Target } from '#protocol/network.ts'
import { endpointText } from '../shared/addresses/owners.ts'
import { API_REFUSED, KUBELET_UNREACHABLE } from '../shared/errors.ts'
import { consequences, failedAttempts, isListening, listenersOf } from '../shared/dials/attempts.ts'

const SETTINGS: Partial<Record<Target['kind'], [program: string, setting: string]>> = {
  api: ['kube-apiserver', '--bind-address in its manifest'],
  kubelet: ['kubelet', '`address` in its configuration, or its --address'],
  etcd: ['etcd', 'its --listen-client-urls'],
  'etcd-peer': ['etcd', 'its --listen-peer-urls'],
}

export default defineCheck({
  id: 'bind-address',
  finds: 'an API server, etcd or kubelet that listens only on another address than the one at which it is sought',
  after: ['unreachable-port'],
  before: ['pending-restart'],
  explains: [
    { ...KUBELET_UNREACHABLE, cause: 'kubelet listens on another address' },
    { ...API_REFUSED, cause: 'the API server listens on another address' },
  ],
  needs: ['ports', 'dials'],
  uses: ['kubeletDials', 'cluster'],
  evaluate(node, facts) {
    const isAdvertised = (target: Target) =>
      node.ports?.serves.some((each) => endpointText(each) === endpointText(target))
    const refused = failedAttempts(facts).filter(
      (each) =>
        each.to === node &&
        each.outcome === 'refused' &&
        isAdvertised(each) &&
        listenersOf(each)?.length &&
        !isListening(each),
    )
    return groupBy(refused, endpointText).map((attempts) => {
      const attempt = attempts[0]!
      const [program, setting] = SETTINGS[attempt.kind]!
      const listens = listenersOf(attempt)!.map((address) => endpointText({ ...attempt, address }))
      return {
        subject: endpointText(attempt),
        message: `${program} does not listen on the address at which it is sought`,
        evidence: [
          `it listens only at ${listens.join(', ')}`,
          `${endpointText(attempt)} refuses connections from ${attempt.from.host}`,
        ],
        advice: `Correct ${setting}, so that it listens on ${attempt.address}.`,
        ...consequences(attempts, node),
        follows: [program],
        isVague: true,
      }
    })
  },
})
