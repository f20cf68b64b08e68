import type { KnownLine } from './known-line.ts'

/** What ends kube-proxy, CoreDNS or the pod of a CNI. */
export const ADDON_LINES: KnownLine[] = [
  {
    sample: 'plugin/loop: Loop (127.0.0.1:34614 -> :53) detected for zone "."',
    pattern: /plugin\/loop: Loop/,
    cause: 'It forwards queries to itself',
    advice:
      "Give kubelet's resolvConf, or `forward` in the Corefile, the real name servers. Removing `loop` only hides this.",
  },
  {
    sample: 'plugin/forward: no nameservers found',
    pattern: /no nameservers found/,
    cause: 'It is given a resolv.conf without name servers',
    advice: "Add them to the file that kubelet's resolvConf names, and delete the pod.",
  },
  {
    sample: "/etc/coredns/Corefile:7 - Error during parsing: Unknown directive 'proxy'",
    pattern: /Corefile:\d+ - (?:Error during parsing|Syntax error)/,
    cause: 'It rejects its Corefile',
    advice: 'Correct that line with `kubectl -n kube-system edit configmap coredns`, and delete the pods.',
  },
  {
    sample: 'Error registering network: failed to acquire lease: node "w1" pod cidr not assigned',
    pattern: /pod cidr not assigned/,
    cause: 'It finds no pod range on its Node',
    advice: "Set podSubnet in kubeadm-config, and the controller manager's --cluster-cidr and --allocate-node-cidrs.",
  },
  {
    sample: 'subnet "10.244.0.0/16" specified in the flannel net config doesn\'t contain "10.32.1.0/24" PodCIDR',
    pattern: /specified in the flannel net config doesn't contain/,
    cause: "It is set up for another pod range than the cluster's",
    advice: "Set Network in flannel's ConfigMap to the cluster's podSubnet, and delete its pods.",
  },
  {
    sample: 'Failed to check br_netfilter: stat /proc/sys/net/bridge/bridge-nf-call-iptables: no such file',
    pattern: /Failed to check br_netfilter/,
    cause: 'It needs the module br_netfilter',
    repair: 'prepare-node',
  },
  {
    sample: "Calico node 'w1' is already using the IPv4 address 192.0.2.21",
    pattern: /is already using the IPv[46] address/,
    cause: 'It finds its address on another Calico node',
    advice: "Delete that Node if it is gone. Otherwise correct Calico's IP_AUTODETECTION_METHOD.",
    isWarning: true,
  },
  {
    sample: '"command failed" err="failed complete: failed to decode: yaml: line 4: did not find expected key"',
    pattern: /failed complete: |failed validate: |unknown proxy mode/,
    cause: 'It rejects its configuration',
    advice: 'Correct it with `kubectl -n kube-system edit configmap kube-proxy`, and delete the pods.',
  },
  {
    sample: "Failed to create SubnetManager: error retrieving pod spec for 'kube-flannel/kube-flannel-ds-7x2lp'",
    pattern:
      /Failed to create SubnetManager|Unable to contact k8s api-server|dial tcp \S+:443: (?:i\/o timeout|connect)/,
    cause: 'It cannot reach the API through its Service',
    advice: 'Look at kube-proxy on that node.',
    isElsewhere: true,
  },
]

/** What kubelet says of a pod that it cannot start. */
export const POD_START_LINES: KnownLine[] = [
  {
    sample: 'failed to get sandbox image "registry.k8s.io/pause:3.6": failed to pull image',
    pattern: /failed to get sandbox image|failed pulling image "\S+pause/,
    cause: 'The runtime lacks its pause image, and cannot pull it',
    advice: 'Import that image, or let the host reach its registry.',
  },
  {
    sample: 'runc create failed: expected cgroupsPath to be of format "slice:prefix:name" for systemd cgroups',
    pattern: /expected cgroupsPath to be of format/,
    cause: "The runtime uses systemd's cgroup driver, and kubelet does not",
    repair: 'fix-runtime',
  },
  {
    sample: 'failed to find plugin "bridge" in path [/opt/cni/bin]',
    pattern: /failed to find plugin/,
    cause: 'A CNI plugin is not installed',
    advice: "Install the CNI plugins in that folder, or delete the CNI's pod if it brings its own.",
    follows: ['cni'],
  },
  {
    sample: 'failed to set bridge addr: "cni0" already has an IP address different from 10.244.1.1/24',
    pattern: /already has an IP address different from/,
    cause: "The pods' bridge has an address from an earlier range",
    repair: 'fix-cni-conflict',
  },
  {
    sample: 'failed to allocate for range 0: no IP addresses available in range set: 10.244.1.1-10.244.1.254',
    pattern: /no IP addresses available in range set/,
    cause: "The node's pod addresses are used up",
    advice:
      'If they belong to pods that are gone, `nodemend run release-pod-addresses` frees them. Otherwise lower maxPods.',
  },
  {
    sample: 'loadFlannelSubnetEnv failed: open /run/flannel/subnet.env: no such file or directory',
    pattern: /\/run\/flannel\/subnet\.env: no such file/,
    cause: 'flannel has not started on the node',
    advice: 'Look at its pod there. If the cluster does not use flannel, remove its file from /etc/cni/net.d.',
    follows: ['cni'],
  },
  {
    sample: 'error getting ClusterInformation: connection is unauthorized: Unauthorized',
    pattern: /ClusterInformation: connection is unauthorized/,
    cause: "The token of Calico's plugin is no longer valid",
    advice: 'Delete the calico-node pod on that node, which writes a new one. Check the clock too.',
    follows: ['cni'],
  },
  {
    sample: 'unable to connect to Cilium agent: failed to create cilium agent client',
    pattern: /unable to connect to Cilium (?:agent|daemon)|stat \/var\/lib\/calico\/nodename: no such file/,
    cause: "The CNI's agent does not run on the node",
    advice: 'Look at its pod there. If the cluster no longer uses that CNI, remove its file from /etc/cni/net.d.',
    follows: ['cni'],
  },
  {
    sample: 'error creating pod sandbox with name "k8s_web_default_0": layer not known',
    pattern: /layer not known/,
    cause: "CRI-O's store of images is damaged",
    advice:
      'Drain the node, stop kubelet and CRI-O, run `crio wipe -f` and reboot. The host must then pull every image.',
  },
  {
    sample: 'exec: "runc": executable file not found in $PATH',
    pattern: /"(?:runc|crun)": executable file not found|binary not installed "containerd-shim|fork\/exec \S+runc: /,
    cause: 'The runtime lacks runc or its shim',
    advice: "Install the runtime's packages again, in the same versions.",
  },
  {
    sample: 'with ImagePullBackOff: "Back-off pulling image "registry.k8s.io/kube-proxy:v1.34.3""',
    pattern: /ImagePullBackOff|ErrImage(?:Never)?Pull|InvalidImageName/,
    cause: 'It has an image that the host lacks and cannot pull',
    advice: "Correct the image's name, import it, or let the host reach its registry.",
  },
]
