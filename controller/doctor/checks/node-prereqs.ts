import type { Disk, Service, SystemHealth } from '../../../protocol/health.ts'
import { isNode, PART, plainWord, type Check, type Draft, type Examined, type Survey } from '../check.ts'

const SKEW_SECONDS = 10
/** kubelet evicts pods below the first, by default. Below the second, writes are about to fail. */
const [LOW_SHARE, FULL_SHARE] = [0.1, 0.01]
const STOPS_KUBELET = [PART.kubelet, PART.readiness]

export const nodePrereqs: Check = {
  finds:
    'kubelet, the runtime, a balancer or keepalived down, swap, forwarding or br_netfilter off, cgroup drivers that differ, clock skew, and a full disk',
  repairs: [],
  needs: ['system', 'swapAtBoot', 'services'],
  uses: ['cni'],
  judge(node, survey) {
    const { system, services: units = [] } = node
    const ofSystem = system ? [...services(system), ...(isNode(node) ? network(system, node) : [])] : []
    const allDisks = [system ?? [], units].flat().flatMap((each) => each.disks)
    return [...swap(node), ...disks(allDisks), ...ofSystem, ...balancers(units), ...clock(node, survey)]
  },
}

function swap({ system, swapAtBoot }: Examined): Draft[] {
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

function disks(all: Disk[]): Draft[] {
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
    breaks: STOPS_KUBELET,
  }
}

/** A member of etcd that is down has a check of its own. */
function balancers(units: Service[]): Draft[] {
  return units
    .filter(({ isEtcd, state }) => !isEtcd && !/^(?:active|reloading)/.test(state))
    .map(({ name, state }) => ({ ...down(name, `its unit is ${state}`), breaks: [PART.endpoint] }))
}

function services({ kubelet, runtime, cgroupDrivers }: SystemHealth): Draft[] {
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

function network({ forwarding, bridgeFiltering }: SystemHealth, { cni }: Examined): Draft[] {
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
function clock({ clockAhead }: Examined, { nodes }: Survey): Draft[] {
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
