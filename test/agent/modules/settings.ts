// What the lab's hosts do not have: disks, LVM, firmware, other distributions and SELinux. The files lie in a folder.
import { mkdirSync, symlinkSync } from 'node:fs'
import { dirname, join } from 'node:path'
import t from 'tap'
import { Disk } from '#agent/os/disk.ts'
import { filesOver } from '#agent/os/files.ts'
import { parseArgs } from '#protocol/spec.ts'
import { planners, SPECS } from '../../support/modules.ts'
import { scratch } from '../../support/tree.ts'

async function plan(module, args, tree, { links = {}, stdout = '' } = {}) {
  const root = scratch(t, tree)
  for (const [path, target] of Object.entries(links)) {
    mkdirSync(dirname(join(root, path)), { recursive: true })
    symlinkSync(target, join(root, path))
  }
  const files = filesOver(new Disk(root), { user: '/root', login: '/root', of: () => undefined })
  const host = { live: true, files, user: { uid: 0 }, environment: {}, query: async () => ({ rc: 0, stdout }) }
  return planners[module](parseArgs(SPECS.get(module), args), host)
}
const gather = async (subset, ...host) =>
  (await plan('setup', { gather_subset: ['!min', subset] }, ...host)).result.ansible_facts

const VOLUME_GROUP = `data {
  extent_size = 8192\t\t# 4 Megabytes
  physical_volumes {

    pv0 {
      device = "/dev/sda1"\t# Hint only
      pe_count = 2559\t# 9.99609 Gigabytes
    }
  }

  logical_volumes {

    etcd {
      status = ["READ", "WRITE", "VISIBLE"]
      segment1 {
        extent_count = 1536\t# 6 Gigabytes
        stripes = [
          "pv0", 0
        ]
      }
    }
  }
}`.replaceAll('  ', '\t')

t.test('disks, volumes and firmware', async (t) => {
  const disk = '/sys/devices/pci0000:00/block/sda'
  const tree = {
    [`${disk}/size`]: '20971520\n',
    [`${disk}/device/model`]: 'QEMU HARDDISK   \n',
    [`${disk}/queue/logical_block_size`]: '4096\n',
    [`${disk}/queue/scheduler`]: 'none [mq-deadline]\n',
    [`${disk}/sda1/size`]: '2048\n',
    [`${disk}/sda1/holders/dm-0/dm/name`]: 'data-etcd\n',
    '/sys/class/dmi/id/chassis_type': '23\n',
    '/sys/class/dmi/id/sys_vendor': 'QEMU\n',
    '/proc/modules': 'kvm 1146880 1 kvm_intel, Live 0x0000000000000000\n',
    '/etc/lvm/backup/data': VOLUME_GROUP,
    '/usr/sbin/vgs': '',
  }
  const links = {
    '/sys/block/sda': disk,
    '/dev/disk/by-uuid/1-2': '../../sda1',
    '/dev/disk/by-id/wwn-0x5': '../../sda',
  }
  const sda1 = { size: '1.00 MB', uuid: '1-2', holders: ['data-etcd'] }
  const sda = { model: 'QEMU HARDDISK', sectors: 2621440, size: '10.00 GB', scheduler_mode: 'mq-deadline', wwn: '0x5' }
  t.hasStrict(await gather('hardware', tree, { links }), {
    ansible_devices: { sda: { ...sda, partitions: { sda1 } } },
    ansible_form_factor: 'Rack Mount Chassis',
    ansible_lvm: {
      vgs: { data: { size_g: '10.00', free_g: '4.00', num_lvs: '1', num_pvs: '1' } },
      lvs: { etcd: { size_g: '6.00', vg: 'data' } },
      pvs: { '/dev/sda1': { free_g: '4.00', vg: 'data' } },
    },
  })
  t.hasStrict(await gather('virtual', tree), {
    ansible_virtualization_type: 'kvm',
    ansible_virtualization_role: 'guest',
    ansible_virtualization_tech_host: ['kvm'],
  })
})

t.test('distributions', async (t) => {
  for (const [release, banner, expected] of [
    [
      'NAME="Flatcar Container Linux by Kinvolk"\nID=flatcar\nVERSION_ID=4081.2.0',
      '',
      'Flatcar Flatcar Flatcar 4081 NA',
    ],
    ['NAME="Amazon Linux"\nID="amzn"\nVERSION_ID="2023"', '', 'Amazon RedHat Amazon 2023 NA'],
    [
      'NAME="openSUSE Leap"\nID="opensuse-leap"\nID_LIKE="suse opensuse"\nVERSION_ID="15.6"',
      '',
      'openSUSE Leap Suse SUSE 15 6',
    ],
    ['NAME="VMware Photon OS"\nID=photon\nVERSION_ID=5.0', '', 'VMware Photon OS VMware Photon OS NA 5 NA'],
    [
      'NAME="Rocky Linux"\nID="rocky"\nVERSION_ID="9.4"',
      'Rocky Linux release 9.4 (Blue Onyx)',
      'Rocky RedHat RedHat 9 Blue Onyx',
    ],
  ]) {
    const facts = await gather('distribution', { '/etc/os-release': release, '/etc/redhat-release': banner })
    const names = [
      'distribution',
      'os_family',
      'distribution_file_variety',
      'distribution_major_version',
      'distribution_release',
    ]
    t.equal(names.map((name) => facts[`ansible_${name}`]).join(' '), expected)
  }
})

t.test('selinux changes the running mode and only the kernels that differ, each with its way back', async (t) => {
  const tree = { '/etc/selinux/config': 'SELINUX=disabled\nSELINUXTYPE=targeted\n', '/sys/fs/selinux/enforce': '1' }
  const stdout = 'index=0\nkernel="/boot/a"\nargs="ro selinux=0"\nindex=1\nkernel="/boot/b"\nargs="ro"\n'
  const { changes } = await plan('selinux', { state: 'disabled', update_kernel_param: true }, tree, { stdout })
  t.same(
    changes.map(({ argv, undo }) => `${argv.join(' ')} / ${undo.argv.join(' ')}`),
    [
      'setenforce 0 / setenforce 1',
      'grubby --update-kernel=/boot/b --args selinux=0 / grubby --update-kernel=/boot/b --remove-args selinux=0',
    ],
  )
})

t.test('the way back from the unmount of a disk, and of a loop device', async (t) => {
  const undoOf = async (source) => {
    const tree = { '/proc/self/mountinfo': `40 1 8:16 / /data rw,noatime - xfs ${source} rw,seclabel,inode64\n` }
    return (await plan('mount', { path: '/data', state: 'unmounted' }, tree)).changes[0].undo
  }
  t.match(await undoOf('/dev/sdb'), [{ source: '/dev/sdb', type: 'xfs', options: ['rw', 'noatime', 'rw', 'inode64'] }])
  t.equal(await undoOf('/dev/loop0'), undefined)
})

t.test('text cannot add a line to a file', async (t) => {
  await t.rejects(plan('mount', { path: '/a', src: 'b\nc', fstype: 'xfs', state: 'present' }, {}), /line end/)
  await t.rejects(plan('hostname', { name: 'a\nb' }, {}), /not a host name/)
  await t.rejects(plan('timezone', { name: '../../../zone' }, { '/zone': 'TZif' }), /no time zone/)
})
