import { SAMPLE_KEY } from '../../../../test/support/sample-openpgp.ts'

const SOURCES = '/etc/apt/sources.list.d/my-tools.sources'
const KEY = '/etc/apt/keyrings/my-tools.asc'

export default [
  {
    args: {
      name: 'My_Tools',
      uris: 'https://pkgs.example/',
      suites: '/',
      signed_by: 'file:///srv/key',
      by_hash: false,
    },
    files: { '/srv/key': SAMPLE_KEY, '/etc/apt/sources.list.d/': '' },
    changes: ['create folder /etc/apt/keyrings', `write ${KEY}`, `write ${SOURCES}`],
    result: {
      repo: `By-Hash: no\nX-Repolib-Name: My_Tools\nSigned-By: ${KEY}\nSuites: /\nTypes: deb\nURIs: https://pkgs.example/\n`,
    },
  },
  {
    args: { name: 'my tools', state: 'absent' },
    files: { [SOURCES]: '', [KEY]: '' },
    changes: [`remove ${SOURCES}`, `remove ${KEY}`],
  },
]
