import { PART } from '#controller/doctor/check.ts'
import type { KnownLine } from './known-line.ts'

/** What ends kubelet. */
export const KUBELET_LINES: KnownLine[] = [
  {
    sample: 'failed to run Kubelet: running with swap on is not supported, please disable swap',
    pattern: /running with swap on is not supported/i,
    cause: 'It refuses to run while swap is on',
    repair: 'prepare-node',
  },
  {
    sample: 'failed to parse kubelet flag: unknown flag: --network-plugin',
    pattern: /unknown flag: --/,
    cause: 'It is given a flag that its version does not have',
    repair: 'fix-kubelet',
  },
  {
    sample: 'failed to set feature gates from initial flags-based config: unrecognized feature gate: CSIMigration',
    pattern: /unrecognized feature gate/,
    cause: 'It is given a feature gate that its version does not have',
    repair: 'fix-kubelet',
  },
  {
    sample: 'failed to parse kubelet flag: invalid argument "many" for "--max-pods" flag',
    pattern: /failed to (?:parse|validate) kubelet flag|unknown command /i,
    cause: 'It rejects the value of one of its flags',
    advice: '`systemctl cat kubelet` shows the files that hold its flags. Correct the value, and restart kubelet.',
  },
  {
    sample: 'failed to load Kubelet config file /var/lib/kubelet/config.yaml',
    pattern: /failed to load kubelet config file/i,
    cause: 'It cannot load its config file',
    repair: 'fix-kubelet',
  },
  {
    sample: 'kubelet is configured to not run on a host using cgroup v1',
    pattern: /not run on a host using cgroup v1/,
    cause: 'It refuses to run on cgroup v1',
    advice: 'Boot the host with cgroup v2. Until then, set `failCgroupV1: false` in its config file.',
  },
  {
    sample: 'failed to validate kubelet configuration, error: invalid configuration: maxPods must not be negative',
    pattern: /failed to validate kubelet configuration|invalid configuration: /i,
    cause: 'It rejects a setting in its config file',
    advice: 'Correct the setting that its log names, and restart kubelet.',
  },
  {
    sample: 'part of the existing bootstrap client certificate in /etc/kubernetes/kubelet.conf is expired',
    pattern: /bootstrap client certificate.* is expired/,
    cause: 'It has a client certificate that has expired',
    advice: 'Check the clock. If that is right, run `nodemend run renew-certs`.',
    isWarning: true,
  },
  {
    sample: 'unable to load bootstrap kubeconfig: stat /etc/kubernetes/bootstrap-kubelet.conf: no such file',
    pattern: /unable to load bootstrap kubeconfig|invalid kubeconfig|unable to load client CA file/,
    cause: 'It lacks a usable kubelet.conf or certificate',
    repair: 'fix-pki',
  },
  {
    sample: 'rpc error: code = Unimplemented desc = unknown service runtime.v1.RuntimeService',
    pattern: /unknown service runtime\.v1\w*\.(?:Runtime|Image)Service/,
    cause: 'It finds a runtime that does not serve its version of the CRI',
    advice:
      "If the CRI is not switched off, the runtime's log says why it did not load. kubelet 1.26 and later need containerd 1.6.",
    follows: [PART.runtime],
  },
  {
    sample: 'validate CRI v1 runtime API for endpoint "unix:///run/containerd/containerd.sock": rpc error',
    pattern: /validate CRI v1 \w+ API for endpoint|failed to get docker version|get remote runtime typed version/,
    cause: 'It cannot reach the container runtime',
    advice: 'Check that the runtime runs, and that it listens on the socket in that line.',
    isElsewhere: true,
  },
  {
    sample: 'kubelet cgroup driver: "cgroupfs" is different from docker cgroup driver: "systemd"',
    pattern: /is different from docker cgroup driver/,
    cause: 'It has another cgroup driver than Docker',
    advice: 'Give both the same, which on a systemd host is systemd.',
  },
  {
    sample: 'invalid kernel flag: vm/overcommit_memory, expected value: 1, actual value: 0',
    pattern: /invalid kernel flag/,
    cause: 'It demands other sysctls, since protectKernelDefaults is set',
    repair: 'prepare-node',
  },
  {
    sample: 'could not restore state from checkpoint: checkpoint is corrupted, please drain this node',
    pattern: /could not restore state from checkpoint/,
    cause: 'It cannot use the state file of its CPU or memory manager',
    repair: 'fix-kubelet',
  },
  {
    sample: 'invalid Node Allocatable configuration. Resource "memory" has a reservation of {{1 9}} but capacity',
    pattern: /invalid Node Allocatable configuration/,
    cause: 'It is told to reserve more than the host has',
    advice: 'Lower kubeReserved, systemReserved or evictionHard in its config file, and restart kubelet.',
  },
  {
    sample: 'Failed to start ContainerManager: system validation failed - Following Cgroup subsystem not mounted',
    pattern: /Cgroup subsystem not mounted|mountpoint for \w+ not found|missing required cgroups/i,
    cause: 'It lacks a cgroup controller',
    advice: "Enable that controller on the kernel's command line, and reboot.",
  },
]

/** What keeps a kubelet that runs from making its Node Ready. A cause completes "The Node is not Ready:". */
export const NODE_LINES: KnownLine[] = [
  {
    sample: 'nodes "w9" is forbidden: node "w1" is not allowed to modify node "w9"',
    pattern: /is not allowed to modify node|can only access node lease with the same name/,
    cause: 'the host has another name than its Node and its certificate',
    repair: 'fix-kubelet',
  },
  {
    sample: 'NetworkPluginNotReady message:Network plugin returns error: cni plugin not initialized',
    pattern: /cni plugin not initialized|cni config uninitialized|No CNI configuration file/,
    cause: 'the runtime has no configuration for the pod network',
    advice: "The CNI's pod writes it to /etc/cni/net.d when it starts. Install a CNI, or delete its pod on this node.",
    follows: ['cni'],
  },
  {
    sample: 'PLEG is not healthy: pleg was last seen active 3m5s ago',
    pattern: /PLEG is not healthy/,
    cause: 'the runtime answers kubelet too slowly, or hangs',
    advice: 'Look for processes in the state D, as on a dead network mount, and at the log of the runtime.',
    follows: [PART.runtime],
  },
]
