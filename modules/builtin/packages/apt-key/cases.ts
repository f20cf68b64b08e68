import { SAMPLE_KEY, SAMPLE_KEY_ID } from '../../../../test/support/sample-openpgp.ts'

const PARTS = '/etc/apt/trusted.gpg.d'

export default [
  {
    args: { data: SAMPLE_KEY.replaceAll('\n', '\r\n') },
    files: { '/usr/bin/apt-key': '', '/etc/apt/': '' },
    changes: ['write /etc/apt/trusted.gpg'],
    result: { id: SAMPLE_KEY_ID, before: [], after: [SAMPLE_KEY_ID] },
  },
  {
    args: { url: 'file:///srv/key', id: `0x${SAMPLE_KEY_ID.slice(8).toLowerCase()}` },
    files: { '/srv/key': SAMPLE_KEY, [`${PARTS}/`]: '' },
    changes: [`write ${PARTS}/${SAMPLE_KEY_ID}.gpg`],
  },
  {
    args: { id: SAMPLE_KEY_ID, state: 'absent' },
    files: { [`${PARTS}/a.asc`]: SAMPLE_KEY },
    changes: [`write ${PARTS}/a.asc~`, `remove ${PARTS}/a.asc`],
  },
]
