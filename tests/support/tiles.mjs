// Films of small videos in a grid, and clicks to time their sound by.

/** The corner of the square of 80 pixels with this number, in a film 320 wide. */
const corner = (index) => [(index % 4) * 80, Math.floor(index / 4) * 80];
export const placed = (index, style) =>
  `style="position:absolute;left:${corner(index)[0]}px;top:${corner(index)[1]}px;${style}"`;
export const tile = (index, attributes) =>
  `<video ${attributes} ${placed(index, "width:80px;height:80px;object-fit:fill")}></video>`;
export const colourIn = (frame, index, x = 40, y = 40) => frame.at(corner(index)[0] + x, corner(index)[1] + y);

export const clickAt = (time) => `aevalsrc=0.7*sin(2*PI*2000*t)*between(t\\,${time}\\,${time + 0.02}):s=48000:d=2`;
export const firstSound = (sound, from) => {
  const first = Math.round(from * 48000);
  return (first + sound.subarray(first).findIndex((value) => value > 0.3)) / 48000;
};
