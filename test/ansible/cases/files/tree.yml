tree: { deep: { new: 2, list: [2] } }
