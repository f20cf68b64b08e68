import type { Modules } from '../../module.ts'
import { etcdBridge, etcdPeerUrl } from './bridge.ts'
import { addressesInCertificates } from './certificates.ts'
import { addressesInFiles } from './files.ts'
import { addressLeftovers, addressLeftoversInCluster } from './leftovers.ts'
import { restartNetworkPods } from './network-pods.ts'
import { nodeAddresses, nodeAddressesInCluster } from './node-addresses.ts'
import { addressesInCluster } from './objects.ts'
import { checkAddressChange } from './preflight.ts'
import { restartMovedNode } from './restart-node.ts'
import { saveAddressMapping } from './save-mapping.ts'
import { kubeletServingRequest } from './serving-request.ts'
import { verifyAddresses } from './verify.ts'

export const modules: Modules = {
  node_addresses: nodeAddresses,
  node_addresses_in_cluster: nodeAddressesInCluster,
  check_address_change: checkAddressChange,
  save_address_mapping: saveAddressMapping,
  addresses_in_files: addressesInFiles,
  addresses_in_certificates: addressesInCertificates,
  restart_moved_node: restartMovedNode,
  etcd_bridge: etcdBridge,
  etcd_peer_url: etcdPeerUrl,
  addresses_in_cluster: addressesInCluster,
  restart_network_pods: restartNetworkPods,
  kubelet_serving_request: kubeletServingRequest,
  verify_addresses: verifyAddresses,
  address_leftovers: addressLeftovers,
  address_leftovers_in_cluster: addressLeftoversInCluster,
}
