import { defineCheck, type ClusterFacts, type Draft, type NodeFacts } from '#controller/doctor/check.ts'
import { groupBy } from '#lib/data.ts'
import { oncePerFleet } from '../shared/network/fleet.ts'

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

/** What more than half have, by the role of the peers or `any`, and the trait. */
const majorities = oncePerFleet((facts) => {
  const votes = facts.nodes.flatMap((node) =>
    traitsOf(node, facts).flatMap(([trait, value]) =>
      [node.role, 'any'].map((peers) => ({ key: `${peers} ${trait}`, value })),
    ),
  )
  const winners = groupBy(votes, ({ key }) => key).flatMap((cast) =>
    groupBy(cast, ({ value }) => value).filter(({ length }) => length > cast.length / 2),
  )
  return new Map(winners.map((same) => [same[0]!.key, { value: same[0]!.value, hosts: same.length }]))
})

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
      // Where the hosts of a role are split, as two workers can be, all the nodes decide.
      const usual = majorities(facts).get(`${node.role} ${name}`) ?? majorities(facts).get(`any ${name}`)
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
