// This folder's texts in Chinese, by their English.

export default {
  "A script sets its timing, so it cannot be dragged.": "它的时间由脚本设定，无法拖动。",
  Frame: "帧",
  "That clip is no longer in the film.": "该片段已不在影片中。",
};
