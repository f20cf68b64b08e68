// What both Ansible and nodemend are asked. After a change, run scripts/record-inventory-answers.ts.

const lines = (...texts) => texts.flat().join('\n') + '\n'
const words = (text) => text.trim().split(/\s+/)
const numbered = (values, separator) => values.map((value, index) => `v${index}${separator}${value}`)

const INI_VALUES = [
  ...words(String.raw`1 -1 +1 --1 0 00 007 0644 0o644 0x1F 0b11 1_000 1__0 1.30 1. .5 1e3 1e-2 01.5 1.2.3 192.0.2.1
    192.0.2.0/24 True False None true yes no TRUE Trueish 'a' "a" '5' "'5'" '"True"' [] [1,2] [a,b] ['a','b'] "['a','b']"
    (1,2) (1,) (1) () 1,2 a,b {} {1} "{'a':[1,None]}" "{1:2}" a=b a#b 5#b 1+2 1-2 v1.30 30s 2024-01-02 12:30 r'a\n' u'a'
    '\101\x41\n\d' 'a''b' a\\b /a/b ~ é ... [1,,2] [1,2,] {{x}} 1.e2 -.5 0_0 1_ a;b`),
  '',
  '"two words"',
  '"{{ a }} b"',
  '\'-o ProxyCommand="ssh -W %h:%p bastion"\'',
  '5 # five',
  'five # five',
  '"five" # five',
]

const YAML_VALUES = [
  ...words(String.raw`yes No ON off y n true tRue ~ null Null nil 0 -0 010 08 0644 644 0o644 0x1F 0X1F 0b11 1_000 +1 -1 1.30
    1. .5 -.5 +1.5 1e3 1.0e3 1.0e+3 1_0.5 1:30 1:60 01:30 -1:30 1:30.5 22:22 80:80 1.2.3 192.0.2.1 2024-01-02 '1' "yes"
    "a\tb\u00e9" 'it''s' a#b a:b [a,1,no] [a:b] http://example.com/#x 2001:db8::1 0_ 0_7 é`),
  '',
  '!!str 5',
  '!!int "5"',
  '!!float 5',
  '!!bool "yes"',
  '!unsafe "{{ raw }}"',
  '!unsafe ["{{ raw }}", 5, {a: b}]',
  '{a: 1, b, "c": [2]}',
  '[\n  a,\n  b,\n]',
  '{\na: 1,\nb: [\n2\n]\n}',
  '"one\ntwo"',
  'plain\n  folded',
  '|\n  a\n   b\n  ]\n',
  '>-\n  a\n  b\n\n  c',
  '|+\n  kept\n',
]

const KUBESPRAY = lines(
  '# ## Configure "ip" to bind services to another interface',
  '[all]',
  [1, 2, 3, 4, 5, 6].map((n) => `node${n} ansible_host=198.51.100.${n}  ip=192.0.2.${n} # etcd_member_name=etcd${n}`),
  ['[bastion]', 'bastion ansible_host=203.0.113.1 ansible_user=jump'],
  ['[kube_control_plane]', 'node2', 'node1', 'node3'],
  ['[etcd:children]', 'kube_control_plane'],
  ['[kube_node]', 'node[3:6]'],
  '[calico_rr]',
  ['[k8s_cluster:children]', 'kube_control_plane', 'kube_node', 'calico_rr'],
  ['[all:vars]', "ansible_ssh_common_args='-o ProxyJump=jump@203.0.113.1'", 'ansible_ssh_user = ubuntu'],
)

/** Weakest first. Each level sets the variables from its own onwards, so each variable shows one level winning. */
const level = (n, separator = ': ') => Array.from({ length: 18 - n }, (_, index) => `v${n + index}${separator}${n}`)

const script = (answer) =>
  `#!/bin/sh\nif [ "$1" = --list ]; then cat <<'END'\n${JSON.stringify(answer)}\nEND\nelse echo "{\\"asked\\": \\"$2\\"}"; fi\n`

export const CASES = {
  kubespray: {
    sources: ['mycluster/inventory.ini'],
    files: {
      'mycluster/inventory.ini': KUBESPRAY,
      'mycluster/group_vars/all/all.yml':
        '---\nbin_dir: /usr/local/bin\nntp_enabled: false\nntp_servers:\n  - "a iburst"\n',
      'mycluster/group_vars/all/offline.yml': '---\n## Nothing is set here.\n# registry_host: ""\n',
      'mycluster/group_vars/etcd.yml': 'etcd_deployment_type: host\n',
      'mycluster/group_vars/k8s_cluster/addons.yml': 'helm_enabled: no\nkube_version: v1.29.0\n',
      'mycluster/group_vars/k8s_cluster/k8s-cluster.yml':
        'kube_version: v1.30.4\nkube_cert_dir: "{{ kube_config_dir }}/ssl"\n',
      'mycluster/host_vars/node4.yml': 'node_labels:\n  topology.kubernetes.io/zone: b\n',
    },
    patterns: words(`all * k8s_cluster etcd kube_node:kube_control_plane kube_control_plane[0] kube_control_plane[1:]
      k8s_cluster:!etcd etcd:&kube_node calico_rr k8s_cluster:etcd:calico_rr all:!bastion kube_*[3]`),
  },
  patterns: {
    files: {
      hosts: lines(
        ['lone', '192.0.2.7', '2001:db8::1'],
        ['[web]', 'web[03:05].example.com', 'web01.example.com', 'both'],
        ['[db]', 'db-[a:c]', 'both', 'web'],
        ['[prod:children]', 'db', 'web'],
        ['[stage]', 'db-b', 'web04.example.com', '[empty]'],
      ),
      retry: 'db-c\n\nlone\nstage\n!db-b\n',
    },
    patterns: [
      ...words(String.raw`all ungrouped prod web web:db db,web prod:&stage &stage:prod !web !web:&prod prod:!db:!stage
        web* *.example.com db-? db-[ab] db-[!a] 192.0.2.* 2001:db8::1 2001:db8::1,lone ~web\d+ ~(db|web)-?[a0] ~(?i)LONE ~eb
        ~.*com$ prod[0] prod[-1] prod[1:3] prod[2:] prod[0:0] prod[2:0] prod[1-2] prod[3:99] prod[99] prod[:2] db[0]:db[1]
        prod:!prod[0] all[0] empty empty[0] nothing nothing:lone lone:!nothing lone:&nothing localhost 127.0.0.1
        all:localhost local* lone,lone web[03:05].example.com Lone ~(`),
      'lone db',
      ' lone , db-a ',
    ],
    limits: ['@retry', '@retry,both'],
  },
  'ranges and ports': {
    files: {
      hosts: lines(
        words(`n[01:03] n[1:2].example:2222 [2001:db8::1]:2222 2001:db8::[1:2] 192.0.2.[8:10]:22 r[1:2]-[a:b] s[0:10:5]
          t[:2] u[y:B] v[a:e:2] w[008:011] [1:2]x host:2200 host:2201 under_score:22 bücher.example:22 [name]:23`),
        'both:22 ansible_port=23',
      ),
    },
  },
  'INI host values': { files: { hosts: lines(INI_VALUES.map((value, index) => `h${index} v=${value}`)) } },
  'INI group values': { files: { hosts: lines('h', '[all:vars]', numbered(INI_VALUES, ' = ')) } },
  'INI sections': {
    files: {
      hosts: lines(
        ['; comment', 'first', 'moved', '[late:vars]', 'a=1'],
        ['[top:children] # comment', 'late # comment', 'early', 'mid-dle'],
        ['  [early]  ', '\tmoved\tx=1  \t y=2', '[mid-dle:children]', 'late', '[late]', 'h', 'moved x=3'],
        ['[early:hosts]', 'again', '[ungrouped]', 'last', '[ungrouped:vars]', 'u=1', '[all:children]', 'late'],
      ),
    },
    patterns: ['all', 'top'],
  },
  'YAML values': {
    files: { hosts: 'h\n', 'host_vars/h.yml': lines(numbered(YAML_VALUES, ': ')) + 'last: |\n  no final newline' },
  },
  'YAML anchors': {
    files: {
      hosts: 'h\n',
      'host_vars/h': lines(
        ['a: &a {x: 1, y: 1}', 'b: &b {y: 2, z: 2}', 'text: &text hello', 'copy: *text'],
        ['one:', '  x: 0', '  <<: *a', 'both:', '  <<: [*a, *b]', '  z: 3', 'keys: {010: a, "<<": b, 1.50: c}'],
      ),
    },
  },
  YAML: {
    sources: ['hosts.yaml'],
    files: {
      'hosts.yaml': lines(
        ['all:', '  hosts:', '    lone:', '    b: {x: 1}', '  vars: {x: 0, y: 0}', '  children:', '    one:'],
        ['      hosts:', '        w[1:2]:2222:', '        b: {y: 2}', '      children:', '        two:', '    empty:'],
        [
          'two:',
          '  hosts: single',
          '  vars:',
          'three:',
          '  children: two',
          '  vars: {ansible_group_priority: 5, x: 3}',
        ],
      ),
    },
    patterns: ['all'],
  },
  JSON: {
    sources: ['hosts.json'],
    files: {
      'hosts.json': JSON.stringify(
        { g: { hosts: { a: { big: 1e21, small: 1e-7, on: 'yes', raw: { __ansible_unsafe: '{{ x }}' } }, b: null } } },
        null,
        '\t',
      ),
    },
  },
  'comma list': { sources: ['b, a:2222,192.0.2.1,[2001:db8::1]:22,2001:db8::2,b,'], files: {} },
  'listed localhost': { files: { hosts: '127.0.0.1 x=1\n' }, patterns: ['localhost', 'all'] },
  programs: {
    sources: ['with-meta', 'without-meta'],
    files: {
      'with-meta': script({
        web: { hosts: ['a', 'b'], vars: { x: 1 }, children: ['db'] },
        db: ['c'],
        _meta: { hostvars: { a: { x: 2 }, stranger: { x: 3 } } },
      }),
      'without-meta': script({ db: { hosts: ['d'] } }),
    },
  },
  directory: {
    sources: ['site'],
    files: {
      'site/10-hosts.ini': '[web]\na x=1\n',
      'site/20-more': 'db:\n  hosts:\n    a: {x: 2}\n    b:\n',
      'site/30-sub/groups': '[both:children]\nweb\ndb\n',
      'site/30-sub/group_vars/web.yml': 'unread: true\n',
      ...Object.fromEntries(
        words('.hidden README.md old.bak hosts~ ansible.cfg x.retry').map((n) => [`site/${n}`, 'no\n']),
      ),
      'site/group_vars/both.json': '{"y": 1}',
      'site/group_vars/web.yml': 'first: yml\n',
      'site/group_vars/web.yaml': 'hidden: yaml\n',
      'site/group_vars/db.yml': 'hidden: by the folder\n',
      'site/group_vars/db/a': 'order: a\nnested: {a: 1}\n',
      'site/group_vars/db/b/c.yml': 'order: c\nnested: {c: 1}\n',
      ...Object.fromEntries(words('.z.yml z.txt z~ z.d/z.yml').map((n) => [`site/group_vars/db/${n}`, 'order: z\n'])),
    },
  },
  precedence: {
    sources: ['one/hosts', 'two/hosts'],
    playbookDir: 'play',
    files: {
      'one/hosts': lines(
        ['[z_parent:children]', 'a', 'b', 'A_favoured', '[a]', 'h', '[b]', 'h', '[A_favoured]', 'h'],
        `h ${level(14, '=').join(' ')}`,
        ['all', 'z_parent', 'a', 'b', 'A_favoured'].flatMap((group, n) => [`[${group}:vars]`, ...level(n, '=')]),
        'ansible_group_priority=2',
      ),
      'two/hosts': 'other\n',
      ...Object.fromEntries(
        words(`one/group_vars/all two/group_vars/all play/group_vars/all one/group_vars/z_parent one/group_vars/b
          one/group_vars/A_favoured two/group_vars/z_parent play/group_vars/z_parent play/group_vars/a`).map(
          (path, n) => [path, lines(level(n + 5))],
        ),
      ),
      ...Object.fromEntries(['one', 'two', 'play'].map((path, n) => [`${path}/host_vars/h`, lines(level(n + 15))])),
    },
  },
  'depth by the longest way': {
    files: {
      hosts: lines(
        ['[a]', 'h', '[a:vars]', 'x=a', '[z]', 'h', '[z:vars]', 'x=z'],
        ['[near:children]', 'a', 'z', '[far:children]', 'a', '[farther:children]', 'far'],
      ),
    },
  },
  'extra variables': {
    files: { hosts: 'h\n', 'more.yml': 'from_file: [1, yes]\nlater: file\n' },
    extraVars: [
      'a=1 b=true later=first empty= eq=x=y',
      String.raw`c="two words" d='it"s' e={{ x | default('a b') }} f={% if x %}y{% endif %} g=a\nb h="a\"b" i=C:\dir j=\x41`,
      'k="a\n b"\nl=\'\' m="a"b',
      '@more.yml',
      '{"json": 1e3, "list": [1, "2"]}',
      '{yaml: on}',
    ],
  },
}
