export const cases = {
  "the host's": [
    ({ w1 }) => (w1.limits = [{ setting: 'fs.file-max', used: 65_500, max: 65_536 }]),
    'error file-limit w1 run prepare-node --limit w1',
  ],
  "the runtime's, which pods inherit": [
    ({ w1 }) => (w1.limits = [{ setting: 'LimitNOFILE', unit: 'containerd', used: 1000, max: 1024 }]),
    'warning file-limit w1',
  ],
}
