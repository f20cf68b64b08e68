// Which source may import which. `npm run lint` checks it, and docs/architecture.md says what each layer is for.

/** A layer imports only those to its right. Two that a bar joins do not import each other. */
const LAYERS = {
  '': 'bin checks modules agent|controller protocol lib',
  'agent/': 'rpc journal cluster-changes changes clients kubeadm os api formats',
  'controller/':
    'cli schedule server report drift topology doctor rollback run backups store agents transport playbook python inventory template files secrets model',
  'modules/': 'kubeadm builtin',
}

const FEATURES = '^(modules|checks)/'
const EXECUTOR = '^agent/(rpc|journal|changes|cluster-changes)/'
const WRITERS = '^(node:)?(fs|fs/promises|child_process|https?|http2)$'

const rule = (name, from, to) => ({ name, severity: 'error', from, to })
const neverReaches = (name, file, path) =>
  rule(name, { path: `${FEATURES}.*/${file}\\.ts$` }, { path, reachable: true })

const layerRules = Object.entries(LAYERS).flatMap(([parent, order]) =>
  order.split(' ').flatMap((layer, at, layers) =>
    layer.split('|').map((own) => {
      const barred = layers.slice(0, at + 1).flatMap((each) => each.split('|').filter((name) => name !== own))
      return rule('imports-point-down', { path: `^${parent}${own}/` }, { path: `^${parent}(${barred.join('|')})/` })
    }),
  ),
)

export default {
  forbidden: [
    rule('no-circle-of-files', {}, { circular: true }),
    { ...rule('no-circle-of-folders', {}, { circular: true }), scope: 'folder' },
    ...layerRules,
    neverReaches('the-agent-has-no-controller', '(plan|collect)', '^controller/'),
    neverReaches('the-controller-has-no-agent', '(spec|action|check)', '^agent/'),
    rule('only-the-executor-applies-changes', { path: FEATURES }, { path: EXECUTOR }),
    rule(
      'a-planner-only-reads',
      { path: [FEATURES, '^agent/(kubeadm|formats)/'], pathNot: 'action\\.ts$' },
      { path: WRITERS },
    ),
  ],
  options: {
    // The TypeScript compiler has no API for it to use.
    parser: 'swc',
    exclude: 'node_modules|(cases|\\.test)\\.ts$',
  },
}
