import { defineCheck, type ClusterFacts, type Draft, type NodeFacts } from '#controller/doctor/check.ts'
import { groupBy } from '#lib/data.ts'

/** Settings that harm a node if it lacks them while its peers have them. */
const NEEDED: Record<string, Pick<Draft, 'message' | 'symptoms' | 'advice'>> = {
  "kubelet's clusterDNS": {
    message: 'kubelet gives its pods no cluster DNS, unlike its peers',
    symptoms: ['the names of Services do not resolve in new pods there, which have the event MissingClusterDNS'],
    advice: "Give it the `clusterDNS` of its peers, restart it, and recreate the node's pods.",
  },
  "kubelet's rotateCertificates": {
    message: 'kubelet does not renew its client certificate, unlike its peers',
    symptoms: ['the Node becomes NotReady once that has expired'],
    advice: 'Set `rotateCertificates: true`, and restart kubelet.',
  },
}
const LACKING = ['not set', 'false', '']

interface Usual {
  value: string
  hosts: number
}

export default defineCheck({
  id: 'unlike-peers',
  finds:
    "a node whose kernel, runtime, cgroup version, kubelet's settings or sysctls differ from those of most of its peers",
  after: ['node-prereqs'],
  before: ['control-plane-health'],
  explains: [
    {
      sample: 'kubelet does not have ClusterDNS IP configured and cannot create Pod using "ClusterFirst" policy',
      pattern: /MissingClusterDNS|does not have ClusterDNS IP/,
      cause: "one node's kubelet has lost the `clusterDNS` that the others have",
    },
  ],
  needs: ['traits'],
  uses: ['runtimeVersions'],
  evaluate(node, facts): Draft[] {
    const differences = traitsOf(node, facts).flatMap(([name, value]) => {
      const usual = usualValue(facts, node.role, name)
      if (!usual || usual.value === value) return []
      const harm = LACKING.includes(value) && !LACKING.includes(usual.value) ? NEEDED[name] : undefined
      return { name, harm, text: `${name} is ${value}, and ${usual.value} on ${usual.hosts} others` }
    })
    const evidence = differences.flatMap(({ harm, text }) => (harm ? [] : text))
    const note: Draft = { subject: 'traits', severity: 'note', message: 'A node differs from its peers', evidence }
    return [
      ...differences.flatMap(({ name, harm, text }): Draft | [] =>
        harm ? { ...harm, subject: name, severity: 'warning', evidence: [text] } : [],
      ),
      ...(evidence.length > 0 ? [note] : []),
    ]
  },
})

function traitsOf({ name, traits }: NodeFacts, { planes }: ClusterFacts): [string, string][] {
  const runtime = planes.find(({ runtimeVersions }) => runtimeVersions)?.runtimeVersions![name]
  const all = Object.entries({
    ...traits,
    'the runtime': traits && !runtime?.endsWith('Unknown') ? runtime : undefined,
  })
  return all.filter((entry): entry is [string, string] => entry[1] !== undefined)
}

/** Worked out once for all hosts. */
const majorities = new WeakMap<ClusterFacts, Map<string, Usual | undefined>>()

/** What most hosts of the role have. Where they are split, as two workers are, all the nodes decide. */
function usualValue(facts: ClusterFacts, role: string, name: string): Usual | undefined {
  if (!majorities.has(facts)) {
    const votes = facts.nodes.flatMap((node) =>
      traitsOf(node, facts).flatMap(([trait, value]) =>
        [node.role, 'any'].map((peers) => ({ key: `${peers} ${trait}`, value })),
      ),
    )
    const entries = groupBy(votes, ({ key }) => key).map((cast) => {
      const winners = groupBy(cast, ({ value }) => value).find(({ length }) => length > cast.length / 2)
      return [cast[0]!.key, winners && { value: winners[0]!.value, hosts: winners.length }] as const
    })
    majorities.set(facts, new Map(entries))
  }
  return majorities.get(facts)!.get(`${role} ${name}`) ?? majorities.get(facts)!.get(`any ${name}`)
}
