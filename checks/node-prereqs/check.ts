import { defineCheck, isNode, PART, plainWord } from '#controller/doctor/check.ts'
import type { ClusterFacts, Draft, NodeFacts } from '#controller/doctor/check.ts'
import type { Facts } from '#protocol/health.ts'
import { FULL_SHARE, LOW_SHARE, shortageOf } from '#protocol/shortage.ts'
import * as errors from '../shared/errors.ts'
import { clockError, describeClockError } from '../shared/host/clock.ts'
import { HOST_PART, prepareNode, roomOn } from '../shared/host/parts.ts'
import { sharedRepairs } from '../shared/repairs.ts'

const SKEW_SECONDS = 10
const STOPS_KUBELET = [PART.kubelet, PART.readiness]

export default defineCheck({
  id: 'node-prereqs',
  finds:
    'kubelet, the runtime, a balancer or keepalived down, swap, forwarding or br_netfilter off, cgroup drivers that differ, clock skew, and a full disk',
  after: ['cni-conflict'],
  explains: [
    { ...errors.SERVICE_TIMEOUT, rank: 5, cause: 'forwarding or br_netfilter is off' },
    { ...errors.EXPIRED, rank: 3, cause: 'a clock is off' },
    { ...errors.API_REFUSED, rank: 3, cause: 'kubelet or the runtime is down' },
    { ...errors.KUBELET_UNREACHABLE, rank: 2, cause: 'kubelet is down' },
    { ...errors.ETCD_TIMEOUT, rank: 3, cause: 'its disk is full' },
    { ...errors.NOT_READY, rank: 1, cause: 'kubelet or the runtime is down, or lacks what it needs' },
  ],
  repairs: sharedRepairs('prepare-node', 'fix-runtime'),
  needs: ['system', 'swapAtBoot', 'services'],
  uses: ['cni', 'disks'],
  evaluate(node, facts) {
    const { system, services: units = [] } = node
    const ofSystem = system ? [...services(system, node), ...(isNode(node) ? network(system, node) : [])] : []
    const allDisks = [system ?? [], units].flat().flatMap((each) => each.disks)
    return [...swap(node), ...disks(allDisks, node), ...ofSystem, ...balancers(units), ...clock(node, facts)]
  },
})

function swap({ host, system, swapAtBoot }: NodeFacts): Draft[] {
  const drafts: Draft[] = []
  if (system?.swap.length) {
    drafts.push({
      subject: 'swap',
      severity: 'error',
      message: 'Swap is on, and kubelet will not start with it',
      evidence: [`/proc/swaps lists ${system.swap.join(', ')}`],
      repair: prepareNode(host),
      follows: [HOST_PART.swap],
      breaks: STOPS_KUBELET,
    })
  }
  if (swapAtBoot) {
    drafts.push({
      subject: 'swap at boot',
      severity: 'warning',
      message: 'Swap comes back at the next boot',
      evidence: [swapAtBoot],
      repair: prepareNode(host),
      follows: [HOST_PART.swap],
    })
  }
  return drafts
}

/** Where kubelet's thresholds are known, they decide. */
function disks(all: Facts['system']['disks'], { disks: known = [] }: NodeFacts): Draft[] {
  return all.flatMap(({ path, freeSpace, freeInodes }): Draft | [] => {
    const disk = known.find(({ holds }) => Object.values(holds).includes(path))
    const shortages = disk
      ? [shortageOf(disk, 'bytes'), shortageOf(disk, 'inodes')]
      : [freeSpace, freeInodes].map((free) => (free < FULL_SHARE ? 'full' : free < LOW_SHARE ? 'low' : undefined))
    const isFull = shortages.includes('full')
    const worst = isFull ? shortages.indexOf('full') : shortages.findIndex(Boolean)
    if (worst < 0) return []
    return {
      subject: `disk ${path}`,
      severity: isFull ? 'error' : 'warning',
      message: isFull ? 'A disk is full' : 'A disk is nearly full',
      evidence: [
        `${path} has ${Math.floor([freeSpace, freeInodes][worst]! * 100)}% of its ${['space', 'inodes'][worst]} free`,
      ],
      advice: 'Free some, or grow the file system.',
      breaks: isFull ? [...STOPS_KUBELET, 'etcd'] : [],
      follows: [roomOn(path)],
    }
  })
}

function down(name: string, evidence: string): Draft {
  return {
    subject: name,
    severity: 'error',
    message: `${name} is down`,
    evidence: [evidence],
    advice: `If it does not stay up, \`journalctl -u ${name}\` says why.`,
    exec: { module: 'systemd', args: `name=${plainWord(name)} state=restarted` },
    onlyRestarts: true,
    breaks: STOPS_KUBELET,
  }
}

/** A member of etcd that is down has a check of its own. */
function balancers(units: Facts['services']): Draft[] {
  return units
    .filter(({ isEtcd, state }) => !isEtcd && !/^(?:active|reloading)/.test(state))
    .map(({ name, state }) => ({ ...down(name, `its unit is ${state}`), breaks: [PART.endpoint] }))
}

function services({ kubelet, runtime, cgroupDrivers }: Facts['system'], { host }: NodeFacts): Draft[] {
  const drafts: Draft[] = []
  const engine = runtime.service.includes('docker') ? 'docker' : runtime.service
  if (cgroupDrivers.runtime && cgroupDrivers.kubelet && cgroupDrivers.runtime !== cgroupDrivers.kubelet) {
    drafts.push({
      subject: 'cgroup driver',
      severity: 'error',
      message: 'kubelet and the runtime have different cgroup drivers',
      evidence: [`kubelet has ${cgroupDrivers.kubelet}, and ${engine} has ${cgroupDrivers.runtime}`],
      symptoms: ['pods restart for no reason of their own, with "Pod sandbox changed"'],
      ...(engine === 'containerd'
        ? { repair: { playbook: 'fix-runtime', hosts: [host] } }
        : {
            advice:
              'Give both the same, which on a systemd host is systemd. Drain the node first, and reboot it after.',
          }),
      breaks: [...STOPS_KUBELET, PART.pods],
      // Without its settings, the runtime has the default driver.
      follows: [PART.runtime],
    })
  }
  if (runtime.health !== true) {
    const breaks = [...STOPS_KUBELET, PART.runtime, PART.pods]
    drafts.push({ ...down(runtime.service, runtime.health), breaks, follows: [PART.runtime], isVague: true })
  }
  if (!kubelet.startsWith('active'))
    drafts.push({ ...down('kubelet', `its unit is ${kubelet}`), follows: [PART.kubelet], isVague: true })
  return drafts
}

function network({ forwarding, bridgeFiltering }: Facts['system'], { host, cni }: NodeFacts): Draft[] {
  const drafts: Draft[] = []
  if (!forwarding) {
    drafts.push({
      subject: 'forwarding',
      severity: 'error',
      message: 'IP forwarding is off',
      evidence: ['net.ipv4.ip_forward is 0'],
      symptoms: ['pods there reach nothing beyond their node'],
      repair: prepareNode(host),
      breaks: [HOST_PART.forwarding],
      follows: [HOST_PART.forwarding],
    })
  }
  // A CNI that routes, as Calico and Cilium do, has no need of it.
  if (!bridgeFiltering && cni?.files[0]?.bridge) {
    const isLoaded = bridgeFiltering !== undefined
    drafts.push({
      subject: 'br_netfilter',
      severity: 'error',
      message: 'Bridged traffic bypasses iptables',
      evidence: [isLoaded ? 'net.bridge.bridge-nf-call-iptables is 0' : 'br_netfilter is not loaded'],
      symptoms: ['a Service, such as DNS, fails for pods on the node of its endpoint'],
      repair: prepareNode(host),
      // Flannel does not start without the module.
      breaks: [HOST_PART.bridgeFilter, ...(isLoaded ? [] : ['cni'])],
      follows: [HOST_PART.bridgeFilter],
    })
  }
  return drafts
}

function clock(node: NodeFacts, facts: ClusterFacts): Draft[] {
  const error = clockError(node, facts)
  if (Math.abs(Math.round(error / 1000)) <= SKEW_SECONDS) return []
  return [
    {
      subject: 'clock',
      severity: 'warning',
      message: 'The clock is off',
      evidence: [describeClockError(error)],
      symptoms: ['new certificates and tokens are "not yet valid"'],
      advice: 'Turn on time synchronisation, as with `timedatectl set-ntp true`.',
      follows: [HOST_PART.clock],
    },
  ]
}
