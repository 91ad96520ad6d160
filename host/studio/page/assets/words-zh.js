// This folder's texts in Chinese, by their English.

export default {
  "A file may have at most 500,000,000 bytes.": "单个文件不能超过 500,000,000 字节。",
  "Add files": "添加文件",
  "Copy its path": "复制路径",
  "Drop pictures, video or sound here. Then tell the agent where they go.":
    "把图片、视频或音频拖到这里，再告诉智能体用在哪里。",
  "No assets yet": "还没有素材",
  "Try {name}": "试播 {name}",
  "{name} was not added": "未能添加 {name}",
};
