import { defineCheck, isNode, PART, plainWord } from '#controller/doctor/check.ts'
import type { ClusterFacts, Draft, NodeFacts } from '#controller/doctor/check.ts'
import type { Facts } from '#protocol/health.ts'
import * as errors from '../shared/errors.ts'

const SKEW_SECONDS = 10
/** kubelet evicts pods below the first, by default. Below the second, writes are about to fail. */
const [LOW_SHARE, FULL_SHARE] = [0.1, 0.01]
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
  needs: ['system', 'swapAtBoot', 'services'],
  uses: ['cni'],
  evaluate(node, facts) {
    const { system, services: units = [] } = node
    const ofSystem = system ? [...services(system), ...(isNode(node) ? network(system, node) : [])] : []
    const allDisks = [system ?? [], units].flat().flatMap((each) => each.disks)
    return [...swap(node), ...disks(allDisks), ...ofSystem, ...balancers(units), ...clock(node, facts)]
  },
})

function swap({ system, swapAtBoot }: NodeFacts): Draft[] {
  const drafts: Draft[] = []
  if (system?.swap.length) {
    drafts.push({
      subject: 'swap',
      severity: 'error',
      message: 'Swap is on, and kubelet will not start with it',
      evidence: [`/proc/swaps lists ${system.swap.join(', ')}`],
      exec: { module: 'command', args: 'swapoff -a' },
      breaks: STOPS_KUBELET,
    })
  }
  if (swapAtBoot) {
    drafts.push({
      subject: 'swap at boot',
      severity: 'warning',
      message: 'Swap comes back at the next boot',
      evidence: [swapAtBoot],
      advice: 'Take it out there, or mask swap.target.',
    })
  }
  return drafts
}

function disks(all: Facts['system']['disks']): Draft[] {
  return all.flatMap(({ path, freeSpace, freeInodes }): Draft | [] => {
    const free = Math.min(freeSpace, freeInodes)
    if (free >= LOW_SHARE) return []
    return {
      subject: `disk ${path}`,
      severity: free < FULL_SHARE ? 'error' : 'warning',
      message: free < FULL_SHARE ? 'A disk is full' : 'A disk is nearly full',
      evidence: [`${path} has ${Math.floor(free * 100)}% of its ${free === freeSpace ? 'space' : 'inodes'} free`],
      symptoms: ['pods are evicted for DiskPressure'],
      advice: 'Free some, or grow the file system.',
      breaks: free < FULL_SHARE ? [...STOPS_KUBELET, 'etcd'] : [],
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

function services({ kubelet, runtime, cgroupDrivers }: Facts['system']): Draft[] {
  const drafts: Draft[] = []
  const engine = runtime.service.includes('docker') ? 'docker' : runtime.service
  if (cgroupDrivers.runtime && cgroupDrivers.runtime !== cgroupDrivers.kubelet) {
    drafts.push({
      subject: 'cgroup driver',
      severity: 'error',
      message: 'kubelet and the runtime have different cgroup drivers',
      evidence: [`kubelet has ${cgroupDrivers.kubelet}, and ${engine} has ${cgroupDrivers.runtime}`],
      symptoms: ['pods restart for no reason of their own, with "Pod sandbox changed"'],
      advice: 'Give both the same, which on a systemd host is systemd. Drain the node first, and reboot it after.',
      breaks: STOPS_KUBELET,
    })
  }
  if (runtime.health !== true) drafts.push(down(runtime.service, runtime.health))
  if (!kubelet.startsWith('active'))
    drafts.push({ ...down('kubelet', `its unit is ${kubelet}`), follows: [PART.kubelet] })
  return drafts
}

function network({ forwarding, bridgeFiltering }: Facts['system'], { cni }: NodeFacts): Draft[] {
  const drafts: Draft[] = []
  const switchOn = (name: string) => ({ module: 'sysctl', args: `name=${name} value=1 sysctl_set=true reload=false` })
  if (!forwarding) {
    drafts.push({
      subject: 'forwarding',
      severity: 'error',
      message: 'IP forwarding is off',
      evidence: ['net.ipv4.ip_forward is 0'],
      symptoms: ['pods there reach nothing beyond their node'],
      exec: switchOn('net.ipv4.ip_forward'),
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
      exec: isLoaded
        ? switchOn('net.bridge.bridge-nf-call-iptables')
        : { module: 'modprobe', args: 'name=br_netfilter persistent=present' },
    })
  }
  return drafts
}

/** The controller's clock has one vote among the nodes', and wins a tie. */
function clock({ clockAhead }: NodeFacts, { nodes }: ClusterFacts): Draft[] {
  const all = [0, ...nodes.map((node) => node.clockAhead)].sort((a, b) => a - b)
  const middle = all.slice(Math.floor((all.length - 1) / 2), Math.floor(all.length / 2) + 1)
  const seconds = Math.round((clockAhead - middle.sort((a, b) => Math.abs(a) - Math.abs(b))[0]!) / 1000)
  if (Math.abs(seconds) <= SKEW_SECONDS) return []
  return [
    {
      subject: 'clock',
      severity: 'warning',
      message: 'The clock is off',
      evidence: [`it is ${Math.abs(seconds)} s ${seconds > 0 ? 'ahead of' : 'behind'} the others`],
      symptoms: ['new certificates and tokens are "not yet valid"'],
      advice: 'Turn on time synchronisation, as with `timedatectl set-ntp true`.',
    },
  ]
}
