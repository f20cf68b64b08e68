import t from 'tap'
import { editVariables, variablesOf } from '#agent/formats/assignments.ts'
import { isNoProxyName, isProxyName } from '#agent/formats/no-proxy.ts'
import { ENV_FILE, SHELL_SCRIPT } from '#agent/formats/shell-env.ts'
import { environmentFilesOf, UNIT_FILE } from '#agent/formats/unit-file.ts'

const purge = { value: (name, value) => (isProxyName(name) ? null : value) }
const exempt = { value: (name, value) => (isNoProxyName(name) ? `${value},.svc` : value) }
const move = { value: (name, value) => (isProxyName(name) ? 'http://u:p%40$@new:1' : value) }
const add = { value: (_, value) => value, add: [{ name: 'no_proxy', value: '.svc' }] }
const SAME = undefined

const CASES = [
  [UNIT_FILE, purge, '[Service]\r\nEnvironment="HTTP_PROXY=a" no_proxy=b\r\nUser=x\r\n', '[Service]\r\nUser=x\r\n'],
  [UNIT_FILE, purge, `Environment=a_proxy=1 "A=b c" 'b_proxy=2 3' B=d c_proxy="4"\n`, 'Environment="A=b c" B=d\n'],
  [UNIT_FILE, purge, 'Environment=A=1 \\\n  a_proxy=1 \\\n  B=2\n', 'Environment=A=1 \\\n  B=2\n'],
  [UNIT_FILE, purge, 'Environment=a_proxy=1 \\\n# c\n  b_proxy=2\nUser=x\n', 'User=x\n'],
  [UNIT_FILE, purge, 'Environment=\n#Environment=a_proxy=1\nEnvironment="A=x a_proxy=1"\n', SAME],
  [UNIT_FILE, purge, 'ExecStart=/bin/env \\\n Environment=a_proxy=1\n', SAME],
  [UNIT_FILE, exempt, 'Environment="NO_PROXY=a" A=1', 'Environment="NO_PROXY=a,.svc" A=1'],
  [UNIT_FILE, move, 'Environment=a_proxy=1', 'Environment="a_proxy=http://u:p%%40$@new:1"'],
  [UNIT_FILE, add, 'Environment=A=1\n[Install]\n', 'Environment=A=1\nEnvironment="no_proxy=.svc"\n[Install]\n'],
  [
    ENV_FILE,
    purge,
    'PATH="/bin"\nhttp_proxy="a"\nexport no_proxy=a, b\nA=it\'s\nb_proxy = 1',
    'PATH="/bin"\nA=it\'s\n',
  ],
  [ENV_FILE, purge, 'a_proxy=1 A=2\nb_proxy=1 # why\n', 'A=2\n# why\n'],
  [ENV_FILE, purge, 'ARGS="--a\nb_proxy=1"\n# a_proxy=1\n', SAME],
  [ENV_FILE, exempt, 'no_proxy=a, b\r\n', 'no_proxy=a, b,.svc\r\n'],
  [ENV_FILE, add, 'a_proxy=1', 'a_proxy=1\nno_proxy=.svc'],
  [SHELL_SCRIPT, purge, 'export a_proxy=1 A="b c" b_proxy=$(echo "x; y")\n', 'export A="b c"\n'],
  [SHELL_SCRIPT, purge, 'a_proxy=1; export a_proxy A\nb_proxy=1; export b_proxy\n', 'export A\n'],
  [SHELL_SCRIPT, purge, 'umask 022; export a_proxy=1; cd\ncd; declare -x a_proxy=1\n', 'umask 022; cd\ncd\n'],
  [SHELL_SCRIPT, purge, 'export {http,https}_proxy=a\nexport {a_proxy,B}="$x"\n', 'export B="$x"\n'],
  [SHELL_SCRIPT, purge, 'if x; then\n  export a_proxy=1\nfi\nb_proxy=1\n', 'if x; then\n  :\nfi\n'],
  [SHELL_SCRIPT, purge, 'x &&\n export a_proxy=1\nf() { a_proxy=1; }\n', 'x &&\n :\nf() { :; }\n'],
  [SHELL_SCRIPT, purge, 'case $- in *i*) a_proxy=1 ;; esac\n', 'case $- in *i*) : ;; esac\n'],
  [SHELL_SCRIPT, purge, 'setenv http_proxy a\nsetenv A b\n', 'setenv A b\n'],
  [
    SHELL_SCRIPT,
    purge,
    "# it's\na_proxy=1 curl x\necho 'a\nb_proxy=1'\ncat <<'E'\nc_proxy=1\nE\nunset d_proxy\n",
    SAME,
  ],
  [
    SHELL_SCRIPT,
    exempt,
    'export no_proxy="$no_proxy,a"\nexport no_proxy\n',
    'export no_proxy="$no_proxy,a,.svc"\nexport no_proxy\n',
  ],
  [SHELL_SCRIPT, move, 'export a_proxy="1"', "export a_proxy='http://u:p%40$@new:1'"],
  [SHELL_SCRIPT, add, 'x && a_proxy=1\n', 'x && a_proxy=1\nexport no_proxy=.svc\n'],
]
for (const [format, edit, before, after = before] of CASES) {
  t.equal(editVariables(before, format, edit), after, JSON.stringify(before))
}

t.same(variablesOf('Environment="a=p%%40 \\"q" b\n', UNIT_FILE), [{ name: 'a', value: 'p%40 "q' }])
t.same(environmentFilesOf('EnvironmentFile=-/etc/a\nEnvironmentFile=\nEnvironmentFile=/etc/b\r\n'), [
  '/etc/a',
  '/etc/b',
])
