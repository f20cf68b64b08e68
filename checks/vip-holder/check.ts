import {
  commonest,
  defineCheck,
  PART,
  type ClusterFacts,
  type Draft,
  type NodeFacts,
} from '#controller/doctor/check.ts'
import { shellQuote } from '#lib/data.ts'
import { listSome } from '#lib/words.ts'
import { API_REFUSED } from '../shared/errors.ts'
import { VIP_SPLIT } from '../shared/network/errors.ts'
import { interfaceAt } from '../shared/network/fleet.ts'
import {
  electionOf,
  holdersText,
  stateOfUnit,
  vipGroups,
  type Candidate,
  type VipGroup,
} from '../shared/vips/groups.ts'

const ADVICE = {
  keepalived:
    'See `journalctl -u keepalived`. It gives the address up while its track script fails, or its interface is down.',
  'kube-vip':
    'See /var/log/pods/kube-system_kube-vip-*. It holds the address only while it can renew its lease through the API.',
}

export default defineCheck({
  id: 'vip-holder',
  finds: 'a VIP of keepalived or kube-vip that no host holds, and why several do',
  after: ['blocked-vrrp', 'static-pod-crash'],
  before: ['control-plane-health'],
  explains: [
    { ...API_REFUSED, cause: 'no host holds the VIP' },
    { ...VIP_SPLIT, rank: 2, cause: "several hosts hold the VIP, since keepalived's settings differ" },
  ],
  needs: ['vips', 'held'],
  uses: ['ports', 'dials', 'services', 'api'],
  evaluate: (node, facts) =>
    vipGroups(facts).flatMap((group) => {
      if (group.holders.length > 1) return group.holders.includes(node) ? shared(node, group) : []
      return group.holders.length === 0 && group.candidates[0]!.node === node ? unheld(group, facts) : []
    }),
})

/** A host that was not examined may have it, so somebody must have dialled it in vain. */
function unheld({ address, candidates }: VipGroup, { nodes, planes }: ClusterFacts): Draft[] {
  const dials = nodes.flatMap((node) => node.dials ?? []).filter((dial) => dial.address === address)
  const isMissed = dials.length > 0 && dials.every(({ outcome }) => outcome !== 'open' && outcome !== 'refused')
  // With every API server down, it is right that nobody holds it.
  const isApiDown = planes.length > 0 && planes.every(({ api }) => api?.health !== true)
  if (!isMissed || isApiDown) return []
  const { program } = candidates[0]!
  const where = candidates.map(
    (each) => `${each.node.host}${stateOfUnit(each) ? `, where it is ${stateOfUnit(each)}` : ''}`,
  )
  return [
    {
      subject: address,
      severity: 'error',
      message: `No host holds the VIP ${address}`,
      evidence: [`${program} is set up for it on ${where.join('; ')}`, 'nothing answers there'],
      symptoms: ['"no route to host" from kubectl and kubelets'],
      advice: ADVICE[program],
      breaks: [PART.endpoint],
      followsAnywhere: [PART.endpoint, program],
    },
  ]
}

/** control-plane-health tells that several keepaliveds hold it. This says why, where the settings show that. */
function shared(node: NodeFacts, group: VipGroup): Draft[] {
  const { address, candidates } = group
  const own = candidates.find((each) => each.node === node)
  const found =
    !own || /^(?:inactive|failed)/.test(stateOfUnit(own) ?? '')
      ? leftOver(node, group)
      : own.vrrp
        ? deaf(own, group)
        : ofKubeVip(group)
  if (!found) return []
  const evidence = [...found.evidence, holdersText(group)]
  return [{ ...found, subject: address, severity: 'error', evidence, breaks: [electionOf(address)] }]
}

type Reason = Pick<Draft, 'message' | 'evidence' | 'advice'>

function leftOver(node: NodeFacts, { address, candidates }: VipGroup): Reason | undefined {
  const { prefix, device } = interfaceAt(node, address) ?? {}
  // The backends of a balancer with direct routing have the address on loopback, by design.
  if (!device) return undefined
  return {
    message: `A host holds the VIP ${address} outside of any election`,
    evidence: [`it is on ${device.name}, and ${candidates[0]!.program} does not run for it there`],
    advice: `Take it off ${node.host} with \`ip address del ${address}/${prefix} dev ${shellQuote(device.name)}\`, and out of that host's network settings.`,
  }
}

function deaf({ node, vrrp, place }: Candidate, { address, candidates, holders }: VipGroup): Reason | undefined {
  const restart = `Correct ${place}, and restart keepalived.`
  const usualId = commonest(candidates.flatMap((each) => each.vrrp?.routerId ?? []))
  if (vrrp!.routerId && vrrp!.routerId !== usualId) {
    const evidence = [`${place} has virtual_router_id ${vrrp!.routerId}, and another host has ${usualId}`]
    return { message: `The keepaliveds of the VIP ${address} have different router ids`, evidence, advice: restart }
  }
  const rivals = candidates.filter((each) => each.node !== node && holders.includes(each.node))
  const unlisted = rivals.filter(
    (each) => vrrp!.peers.length > 0 && !vrrp!.peers.some((peer) => each.node.held!.includes(peer)),
  )
  if (unlisted.length === 0) return undefined
  const evidence = [`unicast_peer in ${place} has no address of ${listSome(unlisted.map((each) => each.node.host))}`]
  return { message: `A keepalived of the VIP ${address} lacks a peer`, evidence, advice: restart }
}

function ofKubeVip({ address, candidates, holders }: VipGroup): Reason | undefined {
  if (holders.some((holder) => !candidates.some(({ node }) => node === holder))) return undefined
  return {
    message: `Several hosts hold kube-vip's address ${address}`,
    evidence: ['in ARP mode, only the holder of its lease should'],
    advice: `\`kubectl -n kube-system get lease plndr-cp-lock\` names that host. Take the address off the others with \`ip address del\`, and check that vip_leaderelection is true on all.`,
  }
}
