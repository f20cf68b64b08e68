import { STAGES, type AddressMapping, type ClusterAddresses, type NodeAddresses } from '../address-mapping.ts'
import { isDict } from '../data.ts'
import { defaulted, defineSpec, optional, required, type Spec } from './spec.ts'
import { argType, flag, integer, listOf, number, oneOf, text } from './types.ts'

const madeBy = <T extends {}>(module: string, key: string) =>
  argType(`what ${module} gives`, (value) => (isDict(value) && (!key || key in value) ? (value as T) : undefined))

const mapping = required(madeBy<AddressMapping>('address_mapping', 'pairs'), 'The mapping from address_mapping.')
const survey = madeBy<NodeAddresses>('node_addresses', 'wanted')
const nodes = required(listOf(survey), "Every host's result of node_addresses.")
const inCluster = optional(
  madeBy<Record<string, ClusterAddresses>>('node_addresses_in_cluster', ''),
  'The `nodes` of node_addresses_in_cluster.',
)

const endpoint = argType('a host name or address, with a port unless that is 6443', (value) => {
  const url = `https://${String(value).replace(/^https:\/\//, '')}`
  if (!URL.canParse(url) || !/^[\w.:[\]-]+$/.test(url.slice(8))) return undefined
  return `${new URL(url).hostname}:${/:(\d+)$/.exec(url)?.[1] ?? 6443}`
})

const certificateName = argType('a host name or an address', (value) => {
  const name = String(value).toLowerCase()
  if (/^[\d.]+$/.test(name))
    return /^(?:(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)(?:\.(?!$)|$)){4}$/.test(name) ? name : undefined
  if (name.includes(':'))
    return URL.canParse(`http://[${name}]`) ? new URL(`http://[${name}]`).hostname.slice(1, -1) : undefined
  return /^(?:\*\.)?[a-z\d](?:[a-z\d-]*[a-z\d])?(?:\.[a-z\d](?:[a-z\d-]*[a-z\d])?)*$/.test(name) ? name : undefined
})

export const nodeAddresses = defineSpec({
  name: 'node_addresses',
  about:
    'Finds the addresses that a node is to have and those that its files name. It refuses one that it does not hold.',
  args: {
    wanted: optional(listOf(text), 'The address that the node is to have, or one of each family.'),
    reached_at: optional(
      text,
      'The address or name that the controller dials. It counts as wanted if the host holds it.',
    ),
    previous: optional(listOf(text), 'The old addresses, in place of those that are discovered.'),
  },
  returns: { node: 'The findings, for address_mapping.' },
})

export const nodeAddressesInCluster = defineSpec({
  name: 'node_addresses_in_cluster',
  about: 'Reads the addresses that the Node objects and their CNI annotations have.',
  cluster: true,
  args: {},
  returns: { nodes: 'The addresses, by node name.' },
})

export const addressMapping = defineSpec({
  name: 'address_mapping',
  about:
    'Works out the one mapping of old addresses to new ones, or adopts the unfinished one that the hosts have saved.',
  args: {
    nodes,
    in_cluster: inCluster,
    endpoint: optional(endpoint, "Moves the control plane's endpoint there."),
    extends: optional(mapping.type, 'A mapping of this run to add to.'),
  },
  returns: {
    mapping: 'The mapping.',
    under_way: 'Whether anything moves.',
    stranded: 'The control planes and etcd hosts that have lost their old address, or every address of their etcd.',
  },
})

export const trustHostKey = defineSpec({
  name: 'trust_host_key',
  about:
    'Pins a host key that known_hosts has under another address, once that proves to be the old address of this node.',
  args: {
    node: required(survey, "This host's result of node_addresses."),
    mapping,
    patient: defaulted(flag, false, 'Let a worker whose old address is not known yet stay read-only for now.'),
  },
})

export const checkAddressChange = defineSpec({
  name: 'check_address_change',
  about:
    "Fails if this host could not take the mapping: no host has a CA's key, iptables is missing, the endpoint does not " +
    'resolve, or etcd is not well enough.',
  args: { mapping },
})

export const saveAddressMapping = defineSpec({
  name: 'save_address_mapping',
  about: 'Saves the mapping and its stage on the host, for a later run to adopt.',
  args: { mapping, stage: defaulted(oneOf(...STAGES), 'begun', 'How far the move has come. It never goes back.') },
  returns: { mapping: 'The mapping as it was saved.' },
})

export const addressesInFiles = defineSpec({
  name: 'addresses_in_files',
  about:
    "Maps the addresses in manifests, kubeconfigs, kubelet's flags, /etc/hosts, no_proxy, and the settings of etcd, " +
    'balancers and VIPs, each file once.',
  args: { mapping },
})

export const addressesInCertificates = defineSpec({
  name: 'addresses_in_certificates',
  about:
    "Reissues the API server's and etcd's certificates for the new addresses, from the same CA and with the same key.",
  args: { mapping, bridging: defaulted(flag, false, "Keep the old address in etcd's peer certificate for now.") },
})

export const restartMovedNode = defineSpec({
  name: 'restart_moved_node',
  about: 'Restarts kubelet, and the control plane pods, etcd and balancers that still run with old addresses.',
  args: { mapping },
})

export const etcdBridge = defineSpec({
  name: 'etcd_bridge',
  about: "Adds temporary NAT rules by which this etcd member reaches the others' new addresses.",
  args: { mapping, from: required(oneOf('old-address', 'spare-port'), 'What the rules catch.') },
})

export const etcdPeerUrl = defineSpec({
  name: 'etcd_peer_url',
  about: "Makes etcd's member list give this member's peer URL as its own settings do.",
  args: { spare_port: defaulted(flag, false, 'Use the spare port of etcd_bridge for now.') },
})

export const addressesInCluster = defineSpec({
  name: 'addresses_in_cluster',
  about: "Maps the addresses in kubeadm-config, kube-proxy, cluster-info and the CNI's objects, each object once.",
  cluster: true,
  args: { mapping },
})

export const restartNetworkPods = defineSpec({
  name: 'restart_network_pods',
  about: 'Recreates the pods of kube-proxy and the CNI that started with old addresses, and waits for the new ones.',
  cluster: true,
  args: { mapping, nodes },
})

export const kubeletServingRequest = defineSpec({
  name: 'kubelet_serving_request',
  about:
    'Where serverTLSBootstrap is on, waits for the request of a moved kubelet, or approves it and waits for its use.',
  cluster: true,
  args: {
    node: required(survey, "The node's result of node_addresses."),
    approve: defaulted(
      flag,
      false,
      "Approve a request that comes from that node and names only the node's own addresses.",
    ),
  },
})

export const verifyAddresses = defineSpec({
  name: 'verify_addresses',
  about:
    'Waits until the nodes are Ready at their new addresses with a fresh heartbeat, and a new node could find the API.',
  cluster: true,
  args: { mapping, nodes, timeout: defaulted(integer, 180, 'Seconds to wait.') },
})

export const addressLeftovers = defineSpec({
  name: 'address_leftovers',
  about: "Lists the files in /etc and kubelet's folder that still name an old address.",
  args: { mapping },
  returns: { leftovers: 'Each place and the addresses in it.' },
})

export const addressLeftoversInCluster = defineSpec({
  name: 'address_leftovers_in_cluster',
  about: 'Lists the ConfigMaps and workloads that still name an old address, and the host-network pods of moved nodes.',
  cluster: true,
  args: { mapping },
  returns: { leftovers: 'Each place and the addresses in it.' },
})

export const ownMachineSteps = defineSpec({
  name: 'own_machine_steps',
  about:
    "Prints the commands that a move leaves to run on the controller: for the kubeconfig's server, for known_hosts, " +
    'and for a new baseline. It changes nothing.',
  args: { mapping, nodes },
  returns: { commands: 'Those commands, in order.' },
})

const sans = required(listOf(certificateName), 'Host names and addresses.')
const withinDays = defaulted(number, 30, 'Renew what expires within so many days.')
const checkOnly = defaulted(flag, false, 'Only fail if it could not be done, as a preflight.')

export const apiServerSans = defineSpec({
  name: 'api_server_sans',
  about: "Adds names to the API server's certificate, and waits until it is served.",
  args: { sans, preflight: checkOnly },
})

export const kubeadmConfigSans = defineSpec({
  name: 'kubeadm_config_sans',
  about: "Adds names to the API server's certSANs in kubeadm-config.",
  cluster: true,
  args: { sans, preflight: checkOnly },
})

export const renewCertificates = defineSpec({
  name: 'renew_certificates',
  about:
    'Renews the certificates of the control plane and etcd, and those in kubeconfigs, with the same keys and names. ' +
    "Any host of the inventory that has a CA's key signs for the others.",
  args: { within_days: withinDays, preflight: checkOnly },
  returns: {
    files: 'The files that were renewed.',
    left: 'The files that are due, and could not be renewed.',
    etcd: "Whether a certificate that this host's etcd member serves was renewed.",
  },
})

export const recreateStalePods = defineSpec({
  name: 'recreate_stale_pods',
  about:
    'Recreates the pods on this control plane that are older than a certificate or kubeconfig which they mount from ' +
    'the host. Static pods are left to static_pods.',
  args: {},
})

export const kubeletRenewalRequest = defineSpec({
  name: 'kubelet_renewal_request',
  about: "If kubelet's client certificate is due, makes a new key on the node and a request that the old key signs.",
  args: { within_days: withinDays, preflight: checkOnly },
  returns: { request: 'For sign_kubelet_renewal. It holds no secret, and is absent if nothing is due.' },
})

export const signKubeletRenewal = defineSpec({
  name: 'sign_kubelet_renewal',
  about: "Has a host with the CA's key issue a kubelet's new client certificate. It needs no API.",
  args: {
    request: required(
      madeBy<{ certificate: string; public_key: string; proof: string }>('kubelet_renewal_request', 'proof'),
      'The request.',
    ),
  },
  returns: { certificate: "In PEM. It is absent if no host of the inventory has the CA's key." },
})

export const kubeletClientCertificate = defineSpec({
  name: 'kubelet_client_certificate',
  about: "Puts kubelet's new client certificate and key in place, and restarts kubelet.",
  args: {
    certificate: optional(text, 'From sign_kubelet_renewal. Without it, only a renewal that broke off is finished.'),
  },
})

export const specs: Spec[] = [
  nodeAddresses,
  nodeAddressesInCluster,
  addressMapping,
  trustHostKey,
  checkAddressChange,
  saveAddressMapping,
  addressesInFiles,
  addressesInCertificates,
  restartMovedNode,
  etcdBridge,
  etcdPeerUrl,
  addressesInCluster,
  restartNetworkPods,
  kubeletServingRequest,
  verifyAddresses,
  addressLeftovers,
  addressLeftoversInCluster,
  ownMachineSteps,
  apiServerSans,
  kubeadmConfigSans,
  renewCertificates,
  recreateStalePods,
  kubeletRenewalRequest,
  signKubeletRenewal,
  kubeletClientCertificate,
]
