import { sampleCluster } from '../../support/sample-cluster.ts'

const BOOTED = {
  '/proc/sys/kernel/osrelease': '6.1.0-9-amd64\n',
  '/boot/vmlinuz-6.1.0-10-amd64': '',
}
const coveredBy = (playbook, modules) =>
  modules.split(/\s+/).map((module) => ({
    module,
    live: `it needs a running node or cluster; test/cluster/${playbook}.test.ts covers it`,
  }))

export default [
  {
    module: 'pending_reboot',
    args: {},
    files: BOOTED,
    changes: [],
    result: { needed: true, kernel: '6.1.0-10-amd64' },
  },
  {
    module: 'check_boot',
    args: { kernel: '6.1.0-10-amd64' },
    files: BOOTED,
    changes: [],
    unverified: ['which kernel the boot loader starts', 'the modules of 6.1.0-10-amd64'],
    refuses: { files: { ...BOOTED, '/lib/modules/6.1.0-9-amd64/': '' }, message: /6\.1\.0-10-amd64 is missing/ },
  },
  {
    module: 'identify_node',
    args: {},
    files: () => sampleCluster().cp1,
    changes: [],
    result: { name: 'cp1', peerUrls: ['https://192.0.2.11:2380'] },
  },
  {
    module: 'clean_network',
    args: { cni_files: '10-own.conf' },
    files: {
      '/etc/cni/net.d/10-own.conf': '{}',
      '/etc/cni/net.d/10-flannel.conflist': '{}',
      '/var/lib/cni/networks/cbr0/10.244.1.2': 'id',
    },
    changes: [
      'remove /etc/cni/net.d/10-flannel.conflist',
      'remove /etc/cni/net.d/10-own.conf',
      'remove /var/lib/cni/networks',
    ],
  },
  ...coveredBy(
    'reboot-for-kernel',
    'check_drain cordon evict_pods check_endpoint hold_lock release_lock wait_for_node expect_boot verify_boot finish_boot',
  ),
  ...coveredBy(
    'reset-and-rejoin',
    `view_cluster judge_reset record_node remove_member stop_node unmount_volumes wipe_node delete_node join_needs
     pull_images share_keys admit_node arm_token prepare_join join_node finish_join finish_reset`,
  ),
  ...coveredBy('spray', 'read_roster find_remains remove_gone_member'),
]
