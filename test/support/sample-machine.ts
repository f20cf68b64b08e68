// The facts of the machine under a node, for the cases of its checks.
export const GIB = 2 ** 30

/** One disk for everything, half full, under kubelet's default thresholds. */
export function addDisk(node, more = {}) {
  const disk = {
    mount: '/',
    holds: { kubelet: '/var/lib/kubelet', logs: '/var/log/pods' },
    readOnly: [],
    devices: ['sda1', 'sda'],
    bytes: { total: 100 * GIB, free: 50 * GIB, threshold: { amount: 15 * GIB, setting: 'imagefs.available<15%' } },
    inodes: { total: 1e6, free: 9e5, threshold: { amount: 5e4, setting: 'nodefs.inodesFree<5%' } },
    filling: {},
    ...more,
  }
  node.disks = [disk]
  return disk
}

export function kernelSaid(node, ...lines: [age: number, text: string][]) {
  node.kernelLog = { lines: lines.map(([age, text]) => ({ age, text })) }
}

export function crashKubelet(node) {
  node.system.kubelet = 'activating (auto-restart)'
}
