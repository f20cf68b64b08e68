// Turns the faults that a host has found in the configuration of kubelet or the runtime into findings.
import { PART, type Check, type ClusterFacts, type Draft, type NodeFacts } from '#controller/doctor/check.ts'
import { KUBEADMS_CONFIG } from '#protocol/config-faults.ts'

const FACTS = { kubelet: 'kubeletFaults', runtime: 'runtimeFaults' } as const

/** The choice of the CNI's file, which one that is broken or that shadows the right one spoils. */
export const CNI_FILE = 'the CNI file'

/** What the checks of each component have in common. The runtime's come first, since kubelet needs it. */
export const OF_RUNTIME = {
  after: ['stopped-pod'],
  before: ['stray-manifest', 'kubelet-unit'],
  needs: ['runtimeFaults'],
} satisfies Partial<Check>
export const OF_KUBELET = { before: ['stray-manifest'], needs: ['kubeletFaults'] } satisfies Partial<Check>

/** The `evaluate` of the check with that id. `effects` says what its fault does. */
export function faultsOf(component: keyof typeof FACTS, kind: string, effects: Partial<Draft>) {
  return (node: NodeFacts, facts: ClusterFacts): Draft[] => {
    const { service, runsOnOldSettings, faults = [] } = node[FACTS[component]] ?? {}
    const isSource = (other: NodeFacts) => {
      const report = other[FACTS[component]]
      return other !== node && report?.service === service && report?.faults.every(({ severity }) => severity)
    }
    const canCopy = (path: string) =>
      facts.isLimited || (path === KUBEADMS_CONFIG && facts.cluster) || facts.nodes.some(isSource)
    return faults
      .filter((fault) => fault.kind === kind)
      .map(({ subject, severity, message, evidence, advice, wants, isCurable, isByDefault }): Draft => ({
        ...effects,
        ...(isByDefault && { follows: [PART.runtime] }),
        subject,
        severity: severity ?? 'error',
        message,
        evidence: [
          ...evidence,
          ...(runsOnOldSettings ? [`${service} still runs on its earlier settings, until it restarts`] : []),
        ],
        // That explains the pending restart, which would only put the fault in force.
        breaks: [...(effects.breaks ?? []), ...(runsOnOldSettings && component === 'kubelet' ? [PART.kubelet] : [])],
        ...(isCurable || (wants && canCopy(wants))
          ? { repair: { playbook: `fix-${component}`, hosts: [node.host] } }
          : { advice }),
      }))
  }
}
