import type { Modules } from '../../module.ts'
import { kubeletClientCertificate, kubeletRenewalRequest, signKubeletRenewal } from './kubelet-client.ts'
import { renewCertificates } from './renew.ts'
import { apiServerSans, kubeadmConfigSans } from './sans.ts'

export const modules: Modules = {
  api_server_sans: apiServerSans,
  kubeadm_config_sans: kubeadmConfigSans,
  renew_certificates: renewCertificates,
  kubelet_renewal_request: kubeletRenewalRequest,
  sign_kubelet_renewal: signKubeletRenewal,
  kubelet_client_certificate: kubeletClientCertificate,
}
