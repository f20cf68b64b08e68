import { CT, DROP_IN, KC, WORKER, workerWith } from '../../../../test/support/sample-node-config.ts'

const disabled = WORKER[CT].replace('\n', '\ndisabled_plugins = ["io.containerd.grpc.v1.cri"]\n')

export default [
  {
    module: 'mend_config',
    args: { component: 'runtime' },
    files: workerWith({ [CT]: disabled }),
    changes: [`write ${CT}`],
    result: { mended: ['cri-disabled'] },
    refuses: { files: workerWith({ [CT]: `${disabled}junk\n` }), message: /cannot be edited safely|line 2/ },
  },
  {
    module: 'mend_config',
    args: { component: 'kubelet' },
    files: workerWith({ [DROP_IN]: undefined }),
    changes: ['create folder /etc/systemd/system/kubelet.service.d', `write ${DROP_IN}`],
    refuses: { files: workerWith({ [DROP_IN]: undefined, [KC]: undefined }), message: /config.yaml is missing/ },
  },
  {
    // A host that has never joined.
    module: 'mend_config',
    args: { component: 'kubelet' },
    files: workerWith({ [KC]: undefined, '/etc/kubernetes/kubelet.conf': undefined }),
    changes: [],
    result: { mended: [] },
  },
  {
    module: 'survey_config',
    raw: true,
    args: { component: 'kubelet' },
    files: workerWith({ [KC]: '' }),
    changes: [],
    result: { wants: [KC] },
  },
  {
    module: 'share_config',
    raw: true,
    args: { component: 'runtime', path: CT, as: 'w1' },
    files: WORKER,
    changes: [],
    result: { copies: [{ text: WORKER[CT], peer: { host: 'w1' } }] },
  },
  {
    module: 'share_config',
    raw: true,
    args: { component: 'runtime', path: CT, as: 'w1' },
    files: workerWith({ [CT]: disabled }),
    changes: [],
    result: { copies: [] },
  },
  {
    module: 'ask_cluster_for_config',
    live: 'It needs an API; test/catalogue/faults/kubelet-config-lost.yml covers it.',
  },
]
