// This folder's texts in Chinese, by their English.

export default {
  "A file may have at most 500,000,000 bytes.": "单个文件不能超过 500,000,000 字节。",
  "Add files": "添加文件",
  "All kinds": "全部类型",
  "Copy its path": "复制路径",
  "Drop pictures, video, sound or fonts here. Then tell the agent where they go.":
    "把图片、视频、音频或字体拖到这里，再告诉智能体用在哪里。",
  "Find an asset": "查找素材",
  Fonts: "字体",
  "It is damaged or incomplete. Save or download it again.": "文件已损坏或不完整，请重新保存或下载。",
  "It is not a picture, a video, a sound or a font, or it is damaged.":
    "这不是图片、视频、音频或字体，或者文件已损坏。",
  "Its codec cannot be read here. Export it as MP4 or WAV, and add that.":
    "无法读取这种编码，请导出为 MP4 或 WAV 后再添加。",
  "Kind of asset": "素材类型",
  "No assets yet": "还没有素材",
  Pictures: "图片",
  "Show more ({count} left)": "显示更多（还有 {count} 个）",
  Sounds: "音频",
  "This AVIF picture cannot be read here. Export it as PNG, and add that.":
    "无法读取这张 AVIF 图片，请导出为 PNG 后再添加。",
  "This HEIC photo cannot be read here. Export it as JPEG, and add that.":
    "无法读取这张 HEIC 照片，请导出为 JPEG 后再添加。",
  "This animated WebP cannot be read here. Export it as GIF or MP4, and add that.":
    "无法读取这张 WebP 动图，请导出为 GIF 或 MP4 后再添加。",
  "This browser cannot play {name} by itself.": "此浏览器无法单独播放 {name}。",
  "Try {name}": "试播 {name}",
  Videos: "视频",
  "{name} cannot be read.": "无法读取 {name}。",
  "{name} is a folder, or has been moved or deleted.": "{name} 是文件夹，或已被移动、删除。",
  "{name} is empty, or is no longer there.": "{name} 是空文件，或已不存在。",
  "{name} was not added": "未能添加 {name}",
  "{seconds} s": "{seconds} 秒",
};
