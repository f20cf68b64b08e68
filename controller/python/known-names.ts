// Where the usual short names live, so that a controller without Ansible can still say what to install.

const HOMES = {
  'ansible.builtin': `debconf dnf5 expect git iptables known_hosts mount_facts pip subversion sysvinit`,
  'ansible.posix': 'acl at firewalld patch seboolean synchronize',
  'community.crypto': `get_certificate luks_device openssh_cert openssh_keypair openssl_certificate openssl_certificate_info
    openssl_csr openssl_dhparam openssl_pkcs12 openssl_privatekey openssl_publickey`,
  'community.docker': `docker_container docker_container_info docker_host_info docker_image docker_image_info docker_login
    docker_network docker_prune docker_volume`,
  'community.general': `alternatives apk archive capabilities cronvar crypttab dconf filesystem flatpak gem git_config
    haproxy homebrew htpasswd interfaces_file iso_extract java_cert kernel_blacklist listen_ports_facts locale_gen lvg lvol
    mail make nmcli npm open_iscsi opkg pacman pamd parted pids pkgng portage read_csv redhat_subscription
    rhsm_release rhsm_repository sefcontext selinux_permissive seport slack snap supervisorctl swupd ufw xbps
    xfs_quota xml zfs zypper zypper_repository`,
  'kubernetes.core': 'helm helm_info k8s_scale k8s_service',
}

export function usualHomeOf(name: string): string | undefined {
  return Object.entries(HOMES).find(([, names]) => names.split(/\s+/).includes(name))?.[0]
}
