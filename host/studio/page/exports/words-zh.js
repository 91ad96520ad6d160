// This folder's texts in Chinese, by their English.
import reasons from "../reasons-zh.js";

export default {
  ...reasons,
  "Cancelling…": "正在取消…",
  Download: "下载",
  Draft: "草稿",
  "Finishing…": "即将完成…",
  "Fix the errors in the film before you export it.": "请先修复影片中的错误再导出。",
  "For anywhere": "通用格式",
  "For the web": "适合网页",
  High: "高",
  "Preparing…": "正在准备…",
  "ProRes, for editing": "ProRes，适合剪辑",
  Quality: "画质",
  "Rendering…": "正在渲染…",
  "Short and silent": "无声短片",
  Standard: "标准",
  "The export did not start": "未能开始导出",
  "The export failed": "导出失败",
  "The export is ready": "导出完成",
  "The export was not cancelled": "未能取消导出",
  "The file was deleted": "文件已被删除",
};
