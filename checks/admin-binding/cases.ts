const refuse = (node, binding) => {
  node.cluster = undefined
  node.adminRefusal = { answer: 'GET /api/v1/nodes was answered with 403', binding }
}

export const cases = {
  'the binding is gone, which only cp1 can see': [
    ({ cp1, cp2 }) => (refuse(cp1, 'missing'), refuse(cp2, 'unseen')),
    'error admin-binding cp1 run restore-admin-binding',
    'error admin-binding cp2 run restore-admin-binding',
  ],
  'no host has super-admin.conf': [({ cp2 }) => refuse(cp2, 'unseen'), 'error admin-binding cp2'],
  'it has been edited': [({ cp1 }) => refuse(cp1, 'edited'), 'error admin-binding cp1'],
}
