width = 2;
area = width * width;
