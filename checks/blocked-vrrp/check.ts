import { defineCheck } from '#controller/doctor/check.ts'
import { unique } from '#lib/data.ts'
import { listSome } from '#lib/words.ts'
import { VIP_SPLIT } from '../shared/network/errors.ts'
import { adviceFor, describe } from '../shared/firewall/advice.ts'
import { byRuleOn, obstacleTo, ruleKey } from '../shared/firewall/flows.ts'
import { holderOf, oncePerFleet } from '../shared/network/fleet.ts'
import { electionOf, holdersText, vipGroups, type Candidate, type VipGroup } from '../shared/vips/groups.ts'

const adverts = oncePerFleet((facts) =>
  vipGroups(facts).flatMap((group) =>
    group.candidates.flatMap((sender) =>
      group.candidates.flatMap(({ node: to }) => {
        const { node: from, vrrp } = sender
        const source = sourceOf(sender)
        const destination = vrrp?.peers.length ? vrrp.peers.find((peer) => holderOf(peer, facts) === to) : vrrp?.group
        if (from === to || !source || !destination) return []
        const flow = { from, to, protocol: 'vrrp', source, destination }
        const obstacle = obstacleTo(flow)
        const isSplit = group.holders.includes(from) && group.holders.includes(to)
        // A backup that has not taken over does hear the holder, whatever the rules seem to say.
        const isLatent = !obstacle?.doubt && !group.holders.includes(from)
        return obstacle && (isSplit || isLatent) ? { group, from, to, obstacle, isSplit } : []
      }),
    ),
  ),
)

export default defineCheck({
  id: 'blocked-vrrp',
  finds: 'the firewall rule that keeps the keepaliveds of a VIP from hearing each other',
  after: ['blocked-forwarding'],
  before: ['pending-restart'],
  explains: [{ ...VIP_SPLIT, rank: 1, cause: 'a firewall blocks VRRP, so several hosts hold the VIP' }],
  needs: ['vips', 'held', 'ports', 'firewall'],
  evaluate: (node, facts) =>
    byRuleOn(node, adverts(facts)).map((blocked) => {
      const { obstacle } = blocked[0]!
      const split: VipGroup[] = unique(blocked.flatMap(({ group, isSplit }) => (isSplit ? group : [])))
      const hosts = (end: 'from' | 'to') => listSome(unique(blocked.map((each) => each[end].host)))
      return {
        subject: ruleKey(obstacle),
        severity: split.length > 0 ? 'error' : 'warning',
        message: `The firewall ${obstacle.doubt ? 'seems to block' : 'blocks'} VRRP (IP protocol 112)`,
        evidence: [
          ...describe(obstacle),
          `keepalived on ${hosts('to')} cannot hear ${hosts('from')}`,
          ...split.map(holdersText),
        ],
        symptoms: split.length > 0 ? [] : ['after the next failover, several hosts may hold the VIP'],
        advice: adviceFor(blocked.map((each) => each.obstacle)),
        breaks: split.map(({ address }) => electionOf(address)),
        follows: [ruleKey(obstacle)],
      }
    }),
})

function sourceOf({ node, vrrp, address: vip }: Candidate): string | undefined {
  const own = node.ports?.interfaces.filter(
    ({ address }) => address !== vip && address.includes(':') === vip.includes(':'),
  )
  return vrrp && (vrrp.source ?? own?.find(({ device }) => device?.name === vrrp.device)?.address)
}
